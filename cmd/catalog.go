package cmd

import "github.com/spf13/cobra"

func (a *app) catalog() *cobra.Command { return &cobra.Command{Use: "catalog", Hidden: true} }
