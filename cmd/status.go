package cmd

import "github.com/spf13/cobra"

func (a *app) status() *cobra.Command { return &cobra.Command{Use: "status", Hidden: true} }
