package postgres

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"mcpdb/runtime/origin"
)

const verifyAdvice = "a database on another machine must show a certificate that this one trusts: " +
	"add ?sslrootcert=FILE to the url, or else choose an sslmode there, such as require or disable"

// parseAddress is [pgconn.ParseConfig], but for its default of sslmode=prefer, under which anyone
// on the way could pose as the database and be sent the password. It reports whether it
// chose verify-full in its place.
func parseAddress(address string) (config *pgconn.Config, insisted bool, err error) {
	if config, err = pgconn.ParseConfig(address); err != nil {
		return nil, false, err
	}
	base, query, _ := strings.Cut(address, "?")
	settings, _ := url.ParseQuery(query) // the driver has accepted it
	chosen := settings.Get("sslmode") != "" || os.Getenv("PGSSLMODE") != ""
	remote := isRemote(config.Host) || slices.ContainsFunc(config.Fallbacks, func(f *pgconn.FallbackConfig) bool { return isRemote(f.Host) })
	if chosen || !remote {
		return config, false, nil
	}
	config, err = pgconn.ParseConfig(base + "?" + strings.TrimPrefix(query+"&sslmode=verify-full", "&"))
	return config, true, err
}

func isRemote(host string) bool { return !strings.HasPrefix(host, "/") && !origin.IsLoopback(host) }
