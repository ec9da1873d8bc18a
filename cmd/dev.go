package cmd

import "github.com/spf13/cobra"

func (a *app) dev() *cobra.Command { return &cobra.Command{Use: "dev", Hidden: true} }
