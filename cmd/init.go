package cmd

import "github.com/spf13/cobra"

func (a *app) initProject() *cobra.Command { return &cobra.Command{Use: "init", Hidden: true} }
