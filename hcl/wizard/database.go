package wizard

import (
	"cmp"
	"net/url"
	"path"
	"strconv"
	"strings"
	"time"

	"mcpdb/hcl"
)

// database is a database block, of the project or to be written.
type database struct {
	name, url           string
	urlEnv, passwordEnv string // "" for the defaults
	pool                hcl.Pool
	// writer is the conversion whose file gets the block, or nil if the project has it.
	writer *conversion
}

func withoutDefaults(p hcl.Pool) hcl.Pool {
	return hcl.Pool{
		MaxSize:     unless(p.MaxSize, hcl.DefaultPoolSize),
		MinIdle:     p.MinIdle,
		MaxWait:     unless(p.MaxWait, hcl.DefaultPoolWait),
		IdleTimeout: unless(p.IdleTimeout, hcl.DefaultPoolIdle),
	}
}

func unless[T comparable](value, byDefault T) (zero T) {
	if value == byDefault {
		return zero
	}
	return value
}

// shareDatabases points each conversion at the first block that equals its own, and names the new ones.
func shareDatabases(project *hcl.Project, conversions []*conversion) {
	type identity struct {
		url  string
		pool hcl.Pool
	}
	blocks, taken := map[identity]*database{}, map[string]bool{}
	for _, d := range project.Databases {
		id := identity{strings.Replace(d.URL.Value, "postgresql://", "postgres://", 1), withoutDefaults(d.Pool)}
		blocks[id] = cmp.Or(blocks[id], &database{name: d.Name.Value, url: d.URL.Value, passwordEnv: d.PasswordEnv})
		taken[d.Name.Value], taken[d.URLEnv], taken[d.PasswordEnv] = true, true, true
	}
	var added []*database
	for _, c := range conversions {
		id := identity{c.database.url, c.database.pool}
		if blocks[id] == nil {
			blocks[id], added, c.database.writer = c.database, append(added, c.database), c
		}
		c.database = blocks[id]
	}

	for _, d := range added {
		stem := databaseName(&d.writer.address.url)
		for n := 1; d.name == "" || taken[d.name] || taken[d.urlEnv] || taken[d.passwordEnv]; n++ {
			d.name = numbered(stem, n)
			d.urlEnv, d.passwordEnv = strings.ToUpper(d.name)+"_DATABASE_URL", strings.ToUpper(d.name)+"_DB_PASS"
		}
		taken[d.name] = true
		if len(project.Databases)+len(added) == 1 {
			d.urlEnv, d.passwordEnv = "", ""
		}
	}
	for _, c := range conversions {
		d := c.database
		c.Database, c.PasswordEnv = d.name, cmp.Or(d.passwordEnv, hcl.DefaultPasswordEnv)
		if d.urlEnv != "" {
			c.changedf(0, "The project has several database blocks, which differ in address or pool. So the password comes from %s, not %s, "+
				"and %s replaces the address, not the MCPDBWIZARD_ variables.", d.passwordEnv, hcl.DefaultPasswordEnv, d.urlEnv)
		}
	}
}

// databaseName names a block for what people call the database: its account on Oracle, and its name on PostgreSQL.
func databaseName(address *url.URL) string {
	name := path.Base(address.Path)
	if address.Scheme == "oracle" {
		name = address.User.Username()
	}
	return hcl.ToolPrefix(cmp.Or(strings.Trim(hcl.BaseName(name), "_"), "main"))
}

// numbered gives name, name_2, name_3 and so on.
func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return name + "_" + strconv.Itoa(n)
}

func (d *database) write(file *body) {
	var b, pool body
	b.text("url", d.url)
	b.text("url_env", d.urlEnv)
	b.text("password_env", d.passwordEnv)
	pool.number("max_size", d.pool.MaxSize)
	pool.number("min_idle", d.pool.MinIdle)
	pool.text("max_wait", duration(d.pool.MaxWait))
	pool.text("idle_timeout", duration(d.pool.IdleTimeout))
	if pool != nil {
		b.gap()
		b.block("pool", nil, pool)
	}
	file.block("database", &d.name, b)
}

// duration writes "2m" where Go would write "2m0s", and nothing for zero.
func duration(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d%time.Minute == 0:
		return strconv.Itoa(int(d/time.Minute)) + "m"
	}
	return d.String()
}
