// Package source finds a database's address and password.
//
// The address is fixed at build time and may be replaced from the environment,
// so that one binary goes from staging to production. The password only ever
// comes from the environment, and no error from this package holds one.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

// The variables that a database reads unless its block names others.
const (
	DefaultURLEnv      = "MCPDB_DATABASE_URL"
	DefaultPasswordEnv = "DB_PASS"
)

// partVariables are MCPDBWizard's variables, which replace parts of an address.
type partVariables struct{ host, port, name, user string }

var partsByEngine = map[string]partVariables{
	"postgres": {"MCPDBWIZARD_DB_HOST", "MCPDBWIZARD_DB_PORT", "MCPDBWIZARD_DB_NAME", "MCPDBWIZARD_DB_USER"},
	"oracle":   {"MCPDBWIZARD_ORACLE_HOST", "MCPDBWIZARD_ORACLE_PORT", "MCPDBWIZARD_ORACLE_SID", "MCPDBWIZARD_ORACLE_USER"},
}

// Source says where a database is and which variables may say otherwise.
type Source struct {
	URL         string `json:"url"`
	URLEnv      string `json:"url_env"`
	PasswordEnv string `json:"password_env,omitzero"`
	// Ambiguous says that another database of the project has the same URLEnv,
	// so that a value in it could be meant for either.
	Ambiguous bool `json:"ambiguous,omitzero"`
}

// Variables lists every environment variable that s reads.
func (s Source) Variables() []string {
	names := s.addressVariables()
	if s.PasswordEnv != "" {
		names = append(names, s.PasswordEnv, s.PasswordEnv+"_FILE")
	}
	return names
}

func (s Source) addressVariables() []string {
	parts, hasParts := partsByEngine[engine(s.URL)]
	if s.URLEnv != DefaultURLEnv || !hasParts {
		return []string{s.URLEnv}
	}
	return []string{s.URLEnv, parts.host, parts.port, parts.name, parts.user}
}

// Address returns the URL to connect to, after the environment's overrides.
func (s Source) Address() (string, error) {
	set := map[string]string{}
	for _, name := range s.addressVariables() {
		if v := os.Getenv(name); v != "" {
			if s.Ambiguous {
				return "", fmt.Errorf("%s is set, but the project has several databases that it could mean; give each its own url_env", name)
			}
			set[name] = v
		}
	}
	address := cmp.Or(set[s.URLEnv], s.URL)
	if want := engine(s.URL); engine(address) != want {
		return "", fmt.Errorf("%s must be a %s: URL, like the one in the config", s.URLEnv, want)
	}
	if len(set) == 0 || engine(address) == "sqlite" {
		return address, nil
	}
	return s.override(address, set)
}

func (s Source) override(address string, set map[string]string) (string, error) {
	u, err := url.Parse(address)
	switch {
	case userPassword.MatchString(set[s.URLEnv]), err == nil && holdsPassword(u.Query()):
		return "", fmt.Errorf("%s holds a password; take it out and put it in %s (any other @ after the host is written %%40)", s.URLEnv, s.PasswordEnv)
	case err != nil:
		// The parser's message would quote the URL.
		return "", fmt.Errorf("%s is not a valid URL", s.URLEnv)
	}
	parts := partsByEngine[engine(address)]
	host, port, name, user := set[parts.host], set[parts.port], set[parts.name], set[parts.user]
	isOracle := engine(address) == "oracle"
	if isOracle && host != "" {
		port = cmp.Or(port, u.Port(), "1521") // a host alone would pass for a TNS alias
	}
	if host != "" || port != "" {
		u.Host = strings.TrimSuffix(net.JoinHostPort(cmp.Or(strings.Trim(host, "[]"), u.Hostname()), cmp.Or(port, u.Port())), ":")
	}
	if user != "" {
		u.User = url.User(user)
	}
	// The driver would prefer a query parameter to the part that was just set.
	replaced := map[string]string{"host": host, "port": port, "dbname": name, "sid": name, "user": user}
	query := slices.DeleteFunc(strings.Split(u.RawQuery, "&"), func(parameter string) bool {
		key, _, _ := strings.Cut(parameter, "=")
		return parameter == "" || replaced[key] != ""
	})
	switch {
	case name == "":
	case !isOracle:
		u.Path, u.RawPath = "/"+name, ""
	case strings.HasPrefix(name, "/"): // a service
		u.Path, u.RawPath = name, ""
	default:
		u.Path, u.RawPath, query = "", "", append(query, "sid="+url.QueryEscape(name))
	}
	u.RawQuery = strings.Join(query, "&")
	return u.String(), nil
}

// userPassword goes by the text, since an unescaped password such as "1/x" parses
// as a port and a path, which errors quote.
var userPassword = regexp.MustCompile(`(?s):.*:.*@`)

func holdsPassword(query url.Values) bool {
	for key := range query {
		if strings.HasSuffix(strings.ToLower(key), "password") {
			return true
		}
	}
	return false
}

// Password returns the password, or "" if none is set. A password file is read
// anew each time, so that it can be rotated under a running server.
func (s Source) Password() (string, error) {
	if s.PasswordEnv == "" {
		return "", nil
	}
	return Secret(s.PasswordEnv, os.Getenv)
}

// Secret returns the value of a variable, or else the content, less one line end,
// of the file that the same name with _FILE names.
func Secret(name string, getenv func(string) string) (string, error) {
	fileEnv := name + "_FILE"
	secret, file := getenv(name), getenv(fileEnv)
	switch {
	case file == "":
		return secret, nil
	case secret != "":
		return "", fmt.Errorf("both %s and %s are set; keep one", name, fileEnv)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		// The path stays out, in case it is a secret put in the wrong variable.
		return "", fmt.Errorf("read the file named by %s: %w", fileEnv, cmp.Or(errors.Unwrap(err), err))
	}
	text := strings.TrimPrefix(string(data), "\ufeff")
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"), nil
}

// engine returns the engine that a URL's scheme names.
func engine(address string) string {
	scheme, _, _ := strings.Cut(address, ":")
	if scheme = strings.ToLower(scheme); scheme == "postgresql" {
		return "postgres"
	}
	return scheme
}
