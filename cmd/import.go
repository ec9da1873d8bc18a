package cmd

import "github.com/spf13/cobra"

func (a *app) importConfigs() *cobra.Command { return &cobra.Command{Use: "import", Hidden: true} }
