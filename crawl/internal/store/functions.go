package store

import (
	"database/sql/driver"
	"net/url"
	"strings"

	"modernc.org/sqlite"

	"github.com/sitesonde/sitesonde/crawl/internal/scope"
)

// Rules and the analysis may call these functions. Views may not, since the
// sqlite3 shell lacks them.
func init() {
	DefineFunction("url_origin", scope.Origin)
	DefineFunction("url_relative", scope.Relative)
	DefineFunction("url_decode", func(s string) string {
		decoded, err := url.PathUnescape(s)
		if err != nil {
			return s
		}
		return strings.ToValidUTF8(decoded, "\ufffd")
	})
}

// DefineFunction makes f callable from SQL as name, on connections opened later.
// It gives NULL for anything but text.
func DefineFunction[T string | bool](name string, f func(string) T) {
	sqlite.MustRegisterDeterministicScalarFunction(name, 1, func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		var result driver.Value
		if s, ok := args[0].(string); ok {
			result = f(s)
		}
		return result, nil
	})
}
