package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitesonde/sitesonde/tools"
)

// positionals names the arguments that each tool takes without a flag, in order.
var positionals = map[string][]string{
	"crawl": {"url"}, "sitemap": {"sitemap_url"}, "status": {"crawl_id"},
	"control": {"crawl_id", "action"}, "findings": {"crawl_id"}, "query": {"crawl_id", "sql"},
}

// aliases are further flags of crawl.
var aliases = map[string]string{"list": "urls-file", "sitemap": "sitemap-url"}

// arguments holds what was typed. The tools convert text to their own types.
type arguments map[string][]string

func flagName(param string) string { return strings.ReplaceAll(param, "_", "-") }

func toolCommand(tool tools.Tool) *cobra.Command {
	args := arguments{}
	cmd := &cobra.Command{Use: tool.Name, Short: tool.Title, Long: tool.Description, Args: cobra.MaximumNArgs(len(positionals[tool.Name]))}
	for _, name := range positionals[tool.Name] {
		cmd.Use += " [" + strings.ToUpper(name) + "]"
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, p := range tool.Params {
		flag := flags.VarPF(paramFlag{p, args}, flagName(p.Name), "", usage(p))
		if p.Type == "boolean" {
			flag.NoOptDefVal = "true"
		}
	}
	flags.Bool("json", false, "print the tool's result as JSON")

	var resume string
	switch tool.Name {
	case "list":
		cmd.Use, cmd.Args = "list [FILE | URL...]", cobra.ArbitraryArgs
	case "crawl":
		for _, alias := range slices.Sorted(maps.Keys(aliases)) {
			flags.Var(flags.Lookup(aliases[alias]).Value, alias, "the same as --"+aliases[alias])
		}
		flags.StringVar(&resume, "resume", "", "go on with the crawl that has this `id`")
	}

	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		if err := args.addPositional(tool.Name, words); err != nil {
			return err
		}
		if resume != "" {
			if err := onlyMaxPages(args); err != nil {
				return err
			}
			args["crawl_id"], args["action"] = []string{resume}, []string{"resume"}
			return runTool(cmd, "control", args)
		}
		return runTool(cmd, tool.Name, args)
	}
	return cmd
}

func usage(p tools.Param) string {
	text := p.Description
	if p.Enum != nil {
		text += " One of: " + strings.Join(p.Enum, ", ") + "."
	}
	if p.Type == "array" {
		text += " Repeat the flag for each."
	}
	if p.Default != nil && p.Name != "wait_seconds" && p.Name != "max_bytes" { // these two do not bind a command
		text += " Default: " + strings.Trim(string(p.Default), `"`) + "."
	}
	return text
}

// A paramFlag is the flag of one argument.
type paramFlag struct {
	param tools.Param
	args  arguments
}

var _ pflag.Value = paramFlag{}

func (f paramFlag) String() string { return "" }

func (f paramFlag) Type() string {
	return map[string]string{"array": "string", "string": "string", "integer": "int", "number": "float", "boolean": "bool"}[f.param.Type]
}

func (f paramFlag) Set(value string) error {
	if f.param.Type != "array" {
		delete(f.args, f.param.Name)
	}
	f.args[f.param.Name] = append(f.args[f.param.Name], value)
	return nil
}

func (a arguments) addPositional(tool string, words []string) error {
	if tool == "list" && len(words) > 0 {
		name := "urls"
		if len(words) == 1 && isFile(words[0]) {
			name = "urls_file"
		}
		a[name] = append(a[name], words...)
		return nil
	}
	// A flag fills its place, as in: query --crawl-id ID "SELECT 1".
	free := slices.DeleteFunc(slices.Clone(positionals[tool]), func(name string) bool { return a[name] != nil })
	if len(words) > len(free) {
		return fmt.Errorf("%.60q: its argument is already given by a flag; use one or the other", words[len(free)])
	}
	for i, word := range words {
		a[free[i]] = []string{word}
	}
	return nil
}

// isFile keeps a mistyped "urls.txt" from being crawled as a host.
func isFile(word string) bool {
	if _, err := os.Stat(word); err == nil {
		return true
	}
	return !strings.Contains(word, "://") && slices.ContainsFunc([]string{".txt", ".csv", ".tsv", ".xlsx", ".list"},
		func(ext string) bool { return strings.HasSuffix(strings.ToLower(word), ext) })
}

func onlyMaxPages(args arguments) error {
	for name := range args {
		if name != "max_pages" && name != "max_bytes" && name != "wait_seconds" {
			return fmt.Errorf("--resume keeps the crawl's own options, so it cannot take --%s; only --max-pages can change", flagName(name))
		}
	}
	return nil
}

func (a arguments) encode() json.RawMessage {
	values := map[string]json.RawMessage{}
	for name, words := range a {
		if len(words) == 1 {
			values[name], _ = json.Marshal(words[0]) // strings cannot fail
		} else {
			values[name], _ = json.Marshal(words)
		}
	}
	encoded, _ := json.Marshal(values)
	return encoded
}

func runTool(cmd *cobra.Command, name string, args arguments) error {
	toolbox, err := tools.New(config(cmd))
	if err != nil {
		return err
	}
	defer toolbox.Close()
	all := tools.All()
	tool := all[slices.IndexFunc(all, func(t tools.Tool) bool { return t.Name == name })]

	progress := progressLine{out: cmd.ErrOrStderr()}
	result, err := toolbox.Run(cmd.Context(), tool, tools.Call{Arguments: args.encode(), CommandLine: true, Progress: progress.show})
	progress.clear()
	switch asJSON, _ := cmd.Flags().GetBool("json"); {
	case cmd.Context().Err() != nil && tool.ReadOnly:
		return errors.New("interrupted")
	case cmd.Context().Err() != nil && progress.crawlID != "":
		return fmt.Errorf("interrupted; go on with: sitesonde crawl --resume %s", progress.crawlID)
	case cmd.Context().Err() != nil:
		return errors.New("interrupted; sitesonde status lists the crawl, and sitesonde crawl --resume ID goes on with it")
	case err != nil:
	case asJSON:
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result.JSON)
	default:
		_, err = fmt.Fprint(cmd.OutOrStdout(), result.Text)
	}
	return err
}
