// Package tools defines sitesonde's tools, which the MCP server and the command
// line both offer: their arguments, their results and the size of an answer.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"time"

	"github.com/sitesonde/sitesonde/crawl"
	"github.com/sitesonde/sitesonde/report"
)

// All lists the tools, always in the same order.
func All() []Tool { return all() }

var all = sync.OnceValue(func() []Tool {
	return []Tool{crawlTool(), listTool(), sitemapTool(), statusTool(), controlTool(), findingsTool(), queryTool()}
})

// A Tool describes one tool. Only [All] makes them.
type Tool struct {
	Name, Title, Description  string
	Params                    []Param
	InputSchema, OutputSchema json.RawMessage

	ReadOnly, Destructive, Idempotent, OpenWorld bool

	run func(*request, []byte) (answer, error)
}

// A Toolbox runs tools on one engine.
type Toolbox struct{ engine *crawl.Engine }

// New returns a toolbox. It sets config's OnEnd, to write each crawl's reports.
func New(config crawl.Config) (*Toolbox, error) {
	config.OnEnd = report.SaveAll
	engine, err := crawl.New(config)
	if err != nil {
		return nil, err
	}
	return &Toolbox{engine}, nil
}

// Close leaves the crawls that are running interrupted, to be resumed.
func (t *Toolbox) Close() { t.engine.Close() }

// A Call is one use of a tool.
type Call struct {
	Arguments json.RawMessage
	// Progress, if set, is told about once a second how a crawl is going, with a
	// rising count of URLs done.
	Progress func(crawlID string, done, total int)
	// CommandLine waits to the end, cuts no list unless max_bytes asks for it, and
	// writes next steps as commands.
	CommandLine bool
}

// A Result is a tool's answer in two forms, each complete alone.
type Result struct {
	JSON  json.RawMessage
	Text  string
	Links []Link
}

// An answer is a result before it is encoded.
type answer interface{ write(*text) }

// A request is a call in progress.
type request struct {
	Call
	ctx     context.Context
	engine  *crawl.Engine
	started time.Time
	given   map[string]json.RawMessage // the arguments, without defaults
	links   []Link
}

// callDeadline ends a call before clients give up on it, at about a minute.
const callDeadline = 55 * time.Second

// Run calls a tool. An error is meant for the caller: it names the argument at
// fault, the cause and a way out. Ending ctx ends the call, never a crawl.
func (t *Toolbox) Run(ctx context.Context, tool Tool, call Call) (Result, error) {
	if !call.CommandLine {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, callDeadline)
		defer cancel()
	}
	r := &request{Call: call, ctx: ctx, engine: t.engine, started: time.Now()}
	result, err := r.run(tool)
	if err != nil {
		const maxErrorBytes = 2000
		return Result{}, errors.New(clip(err.Error(), maxErrorBytes)) // it may quote an argument or a site
	}
	return result, nil
}

func (r *request) run(tool Tool) (Result, error) {
	var err error
	if r.given, err = readArguments(tool, r.Arguments); err != nil {
		return Result{}, err
	}
	a, err := tool.run(r, withDefaults(tool.Params, r.given))
	if err != nil {
		return Result{}, err
	}
	return r.encode(a), nil
}

func (r *request) encode(a answer) Result {
	t := text{commandLine: r.CommandLine}
	a.write(&t)
	encoded, _ := json.Marshal(a) // answers hold only plain fields
	return Result{JSON: encoded, Text: t.String(), Links: r.links}
}

// define completes a tool from the types that its handler takes and gives.
func define[In any, Out answer](tool Tool, handle func(*request, In) (Out, error)) Tool {
	tool.Params = paramsOf(reflect.TypeFor[In]())
	tool.InputSchema, tool.OutputSchema = inputSchema(tool.Params), outputSchema(reflect.TypeFor[Out]())
	tool.run = func(r *request, arguments []byte) (answer, error) {
		var in In
		if err := json.Unmarshal(arguments, &in); err != nil {
			return nil, fmt.Errorf("read the arguments: %w", err)
		}
		return handle(r, in)
	}
	return tool
}
