package cmd

import "github.com/spf13/cobra"

func (a *app) audit() *cobra.Command { return &cobra.Command{Use: "audit", Hidden: true} }
