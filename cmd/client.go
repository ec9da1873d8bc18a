package cmd

import "github.com/spf13/cobra"

func (a *app) client() *cobra.Command { return &cobra.Command{Use: "client", Hidden: true} }
