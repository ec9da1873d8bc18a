package hcl

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
)

const (
	oracle   = "oracle"
	postgres = "postgres"
	sqlite   = "sqlite"

	urlExamples = `Write "oracle://user@host/service", "postgres://user@host:5432/database" or "sqlite:path/to/file.db".`
)

// What a database block comes to where it sets nothing.
const (
	DefaultPasswordEnv = "DB_PASS"
	DefaultPoolSize    = 10
	DefaultPoolWait    = 5 * time.Second
	DefaultPoolIdle    = 5 * time.Minute
)

// MaxPoolSize is the greatest max_size.
const MaxPoolSize = 10_000

// databaseReferences returns the object that "database" stands for.
func databaseReferences(root *block) cty.Value {
	references := map[string]cty.Value{}
	for _, b := range root.nested("database", "name") {
		references[b.label.Value] = cty.CapsuleVal(databaseReference, &b.label.Value)
	}
	return cty.ObjectVal(references)
}

func decodeDatabase(b *block) *Database {
	passwordEnv := b.optional("password_env")
	db := &Database{
		Name:        b.name(anyName),
		URLEnv:      valueOf(one(b.optional("url_env"), following(variableName))),
		PasswordEnv: valueOf(one(passwordEnv, following(variableName))),
		Pool:        decodeSingle(b, "pool", decodePool),
	}
	db.decodeURL(b.required("url"))
	if db.Engine == sqlite && passwordEnv != nil {
		passwordEnv.errorf("Invalid password_env", "SQLite has no password. Remove this line.")
	}
	return db
}

func decodePool(b *block) Pool {
	maxSize := one(b.optional("max_size"), between(1, MaxPoolSize))
	minIdle := one(b.optional("min_idle"), between(0, MaxPoolSize))
	if most := valueOr(maxSize, DefaultPoolSize); valueOf(minIdle) > most && (maxSize != nil || !b.written("max_size")) {
		b.errorf(minIdle.Range, "Invalid min_idle", "The pool holds at most %d connections. Lower this, or raise max_size.", most)
	}
	return Pool{
		MaxSize:     valueOf(maxSize),
		MaxWait:     valueOf(one(b.optional("max_wait"), asDuration)),
		MinIdle:     valueOf(minIdle),
		IdleTimeout: valueOf(one(b.optional("idle_timeout"), asDuration)),
	}
}

// decodeURL sets URL and Engine, unless the URL is refused. No message quotes
// it, and its source is concealed unless it surely holds no password.
func (db *Database) decodeURL(arg *argument) {
	if arg == nil {
		return
	}
	address := one(arg, asString)
	if address == nil {
		arg.block.conceal(arg.expr)
		return
	}
	if passwords := passwordsIn(address.Value); len(passwords) > 0 {
		arg.block.conceal(arg.expr, passwords...)
		arg.errorf("Password in database URL",
			"Take the password out of the URL, and set %[1]s to it or %[1]s_FILE to a file that holds it. If it was ever committed, change it.",
			db.passwordVariable())
		return
	}

	engine, err := engineOf(address.Value)
	if err != nil {
		if !plainlyWithoutPassword.MatchString(address.Value) {
			arg.block.conceal(arg.expr)
		}
		arg.errorf("Invalid url", "%v", err)
		return
	}
	db.URL, db.Engine = *address, engine
}

var plainlyWithoutPassword = regexp.MustCompile(`^(sqlite:[^@]*|\w+://([\w.-]+@)?[\w.-]*(:\d+)?(/[\w./-]*)?|[\w./-]*)$`)

func engineOf(address string) (string, error) {
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok {
		return sqlite, checkSQLitePath(path)
	}
	scheme, _, hasHost := strings.Cut(address, "://")
	parsed, err := url.Parse(address) // its error quotes the URL
	switch schemes := []string{oracle, postgres, "postgresql", sqlite}; {
	case err != nil || !hasHost:
		return "", mistakef("This is not a URL. %s", urlExamples)
	case !slices.Contains(schemes, scheme):
		return "", mistakef("The scheme is unknown.%s %s", Suggest(scheme, schemes), urlExamples)
	case scheme == oracle && (parsed.User.Username() == "" || parsed.Host == ""):
		return "", mistake(`An Oracle URL names a user and a host or TNS alias, as in "oracle://app@db:1521/FREEPDB1".`)
	case scheme == oracle:
		return oracle, nil
	}
	return postgres, nil
}

func checkSQLitePath(path string) error {
	switch {
	case strings.TrimSpace(path) == "", strings.Contains(path, ":memory:"):
		return mistake(`A SQLite database must be a file, as in "sqlite:hotel.db".`)
	case strings.Contains(path, "?"):
		return mistake("A SQLite URL takes no query string.")
	case strings.HasPrefix(path, "//"), strings.HasPrefix(path, "file:"):
		return mistake(`Put the path right after the colon, as in "sqlite:hotel.db" or "sqlite:/data/hotel.db".`)
	}
	return nil
}

func (db *Database) passwordVariable() string {
	return cmp.Or(db.PasswordEnv, DefaultPasswordEnv)
}

// checkVariablesApart keeps one database's password from being sent to another.
func (l *loader) checkVariablesApart(databases []*Database) {
	readers := map[string]*Database{}
	claim := func(db *Database, setting, suffix string, variables ...string) {
		for _, variable := range variables {
			if first := readers[variable]; first != nil {
				l.errorf(db.Name.Range, "Environment variable is shared",
					"Database %q at %s already reads %s. Give this block its own:\n\n  %s = %q",
					first.Name.Value, place(first.Name.Range), variable, setting, variableStem(db.Name.Value)+suffix)
				return
			}
			readers[variable] = db
		}
	}
	for _, db := range databases {
		if db.Engine != "" && db.Engine != sqlite {
			claim(db, "password_env", "_DB_PASS", db.passwordVariable(), db.passwordVariable()+"_FILE")
		}
		if db.URLEnv != "" {
			claim(db, "url_env", "_DATABASE_URL", db.URLEnv)
		}
	}
}

var unfitForVariable = regexp.MustCompile(`^\d|\W`)

func variableStem(name string) string {
	return strings.ToUpper(unfitForVariable.ReplaceAllString(name, "_"))
}
