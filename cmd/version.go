package cmd

import "github.com/spf13/cobra"

func (a *app) version() *cobra.Command { return &cobra.Command{Use: "version", Hidden: true} }
