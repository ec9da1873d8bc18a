package cmd

import "github.com/spf13/cobra"

func (a *app) grants() *cobra.Command { return &cobra.Command{Use: "grants", Hidden: true} }
