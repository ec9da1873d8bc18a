package cmd

import "github.com/spf13/cobra"

func (a *app) diff() *cobra.Command { return &cobra.Command{Use: "diff", Hidden: true} }
