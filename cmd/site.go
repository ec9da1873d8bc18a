package cmd

import "github.com/spf13/cobra"

func (a *app) site() *cobra.Command { return &cobra.Command{Use: "site", Hidden: true} }
