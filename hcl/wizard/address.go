package wizard

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mcpdb/db/sqltext"
)

const passwordPlaceholder = "FROM_ENV_VARIABLE_DB_PASS"

// address is where a server connects. It never holds a password.
type address struct {
	url    url.URL
	syntax sqltext.Syntax
	// oldHome is the schema whose tools had no prefix in MCPDBWizard, and home the one whose tools have none now.
	oldHome, home string
}

func (a *address) isOracle() bool { return a.syntax == sqltext.Oracle }

// Each part of an address must match one of these, so that no piece of a
// password can pass for a host or a name.
const (
	hostPattern = `(\w[\w.-]*|\[[[:xdigit:]:.]+\])(?::(\d{1,5}))?`
	namePattern = `(\w[\w.$-]*)`
)

var (
	plainHost     = regexp.MustCompile(`^` + hostPattern + `$`)
	oracleName    = regexp.MustCompile(`^/?` + namePattern + `$`)
	oracleURL     = regexp.MustCompile(`(?is)^jdbc:oracle:(?:thin|oci8?):(?:((?-i:[\pL\w$#]+)|"[^"]+")(?:/(.*))?)?@([^@]*)$`)
	oracleTarget  = regexp.MustCompile(`(?i)^(?:(tcps?):)?(?://)?` + hostPattern + `(?:([:/])` + namePattern + `)?$`)
	oracleOptions = regexp.MustCompile(`\?[\w.]+=`)
	postgresURL   = regexp.MustCompile(`(?is)^jdbc:postgresql://` + hostPattern + `/([^?@;=&/]+)(?:\?(.*))?$`)
)

// readAddress takes the URL that the server ran on, or else the login.
func (c *conversion) readAddress() {
	jdbc, product := c.doc.scalars["DAO_CONNECTION_NAME"], c.doc.scalars["DB_PRODUCT"]
	login := c.doc.scalars["USER"].value
	c.notePassword(c.doc.scalars["PASS"].value)

	a, user := &c.address, ""
	switch lower := strings.ToLower(jdbc.value); {
	case strings.HasPrefix(lower, "jdbc:oracle:"):
		user = c.readOracleURL(jdbc)
	case strings.HasPrefix(lower, "jdbc:postgresql:"):
		user = c.readPostgresURL(jdbc)
	case jdbc.value != "" && jdbc.value != "DEFAULT_FROM_LOGIN":
		c.failf(jdbc.line, "%s is not a JDBC URL of Oracle or PostgreSQL; remove it to use the login", jdbc.key)
	case strings.EqualFold(product.value, "POSTGRESQL"):
		c.readLogin("postgres", "5432")
	case product.value == "" || strings.EqualFold(product.value, "ORACLE"):
		c.readLogin("oracle", "1521")
	default:
		c.failf(product.line, "%s must be POSTGRESQL, or absent for Oracle", product.key)
	}
	user, login = cmp.Or(user, login), cmp.Or(login, user)
	if user == "" && c.mistakes == nil {
		c.failf(0, "the config has no USER; is the file cut off?")
	}
	if strings.ContainsAny(user, "/:") {
		c.failf(c.doc.scalars["USER"].line, "the user's name has a / or :, so it may hold a password; give the name alone")
	}
	a.url.User = url.User(user)

	if a.url.Scheme == "oracle" {
		a.syntax, a.oldHome, a.home = sqltext.Oracle, oracleSchema(login), oracleSchema(user)
	} else {
		a.syntax, a.oldHome, a.home = sqltext.Postgres, c.postgresHome(login), c.postgresHome(user)
		if !a.url.Query().Has("sslmode") {
			c.changedf(0, "Unless PostgreSQL is on this machine, it must now speak TLS and show a trusted certificate. "+
				"Add ?sslrootcert=FILE to the url for a private CA, or ?sslmode=prefer for what MCPDBWizard did.")
		}
	}
	if c.passwords != nil {
		c.changedf(0, "The config holds a password, which was not copied. If the file was ever shared or committed, change it.")
	}
}

func (c *conversion) notePassword(password string) {
	if password != "" && password != passwordPlaceholder {
		c.passwords = append(c.passwords, password)
	}
}

func (c *conversion) readLogin(scheme, defaultPort string) {
	host, port, name := c.doc.scalars["HOSTNAME"], c.doc.scalars["PORT"], c.doc.scalars["ORACLE_SID"]
	c.number(port, 0, 1, 65535)
	u := &c.address.url
	u.Scheme, u.Host = scheme, net.JoinHostPort(strings.Trim(host.value, "[]"), cmp.Or(port.value, defaultPort))
	service, isService := strings.CutPrefix(name.value, "/")
	switch {
	case c.mistakes != nil:
	case host.value == "" || name.value == "":
		c.failf(0, "the config has neither DAO_CONNECTION_NAME nor both HOSTNAME and ORACLE_SID; is the file cut off?")
	case !plainHost.MatchString(u.Host):
		c.failf(host.line, "%s is neither a host name nor an IP address", host.key)
	case scheme == "oracle" && !oracleName.MatchString(name.value):
		c.failf(name.line, "%s is neither a SID nor /SERVICE", name.key)
	case scheme == "oracle" && !isService:
		u.RawQuery = "sid=" + url.QueryEscape(name.value)
	default:
		u.Path = "/" + service
	}
}

func joinPort(host, port string) string { return strings.TrimSuffix(host+":"+port, ":") }

func (c *conversion) readOracleURL(jdbc setting) (user string) {
	var target []string
	parts := oracleURL.FindStringSubmatch(jdbc.value)
	if parts != nil && !oracleOptions.MatchString(jdbc.value) {
		target = oracleTarget.FindStringSubmatch(parts[3])
	}
	if target == nil || target[4] == "" && target[0] != target[2] {
		c.failf(jdbc.line, "%s must be jdbc:oracle:thin:USER/PASSWORD@ and then //HOST:PORT/SERVICE, HOST:PORT:SID or a TNS alias; "+
			"put a connect descriptor, or options, in tnsnames.ora", jdbc.key)
		return ""
	}
	c.notePassword(strings.Trim(parts[2], `"`))
	protocol, separator, name := strings.ToLower(target[1]), target[4], target[5]
	u, query := &c.address.url, url.Values{}
	u.Scheme, u.Host = "oracle", joinPort(target[2], target[3])
	switch separator {
	case ":":
		query.Set("sid", name)
	case "/":
		u.Path = "/" + name
	}
	if protocol == "tcps" {
		query.Set("protocol", protocol)
	}
	u.RawQuery = query.Encode()
	return parts[1]
}

// postgresOptions gives the options of a JDBC URL that mean the same in ours.
var postgresOptions = map[string]string{
	"sslmode": "sslmode", "sslrootcert": "sslrootcert", "sslcert": "sslcert", "sslkey": "sslkey",
	"currentSchema": "search_path", "options": "options",
}

func (c *conversion) readPostgresURL(jdbc setting) (user string) {
	parts := postgresURL.FindStringSubmatch(jdbc.value)
	if parts == nil {
		c.failf(jdbc.line, "%s must be jdbc:postgresql://HOST:PORT/DATABASE?user=USER&password=PASSWORD, with one host", jdbc.key)
		return ""
	}
	query, dropped := url.Values{}, 0
	for option := range strings.FieldsFuncSeq(parts[4], func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(option, "=")
		switch value = unescaped(value); {
		case name == "user":
			user = value
		case name == "password":
			c.notePassword(value)
		case name == "ssl" && !query.Has("sslmode") && (value == "" || strings.EqualFold(value, "true")):
			query.Set("sslmode", "verify-full") // as JDBC reads it
		case name == "ssl":
		case postgresOptions[name] != "" && !strings.Contains(strings.ToLower(value), "password"):
			query.Set(postgresOptions[name], value)
		default:
			dropped++
		}
	}
	if strings.Contains(user, "=") {
		c.failf(jdbc.line, "the options of %s must be joined by &", jdbc.key)
	}
	if dropped > 0 { // not named, since an unescaped password can look like one
		c.reviewf(jdbc.line, "Of the options of %s, %d did not carry over: only the user, TLS, currentSchema and options do.", jdbc.key, dropped)
	}
	// Not every reader of a URL takes + for a space.
	c.address.url = url.URL{
		Scheme: "postgres", Host: joinPort(parts[1], parts[2]), Path: "/" + unescaped(parts[3]),
		RawQuery: strings.ReplaceAll(query.Encode(), "+", "%20"),
	}
	return user
}

func unescaped(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// oracleSchema returns a user's name as the dictionary has it.
func oracleSchema(user string) string {
	if strings.HasPrefix(user, `"`) {
		return strings.Trim(user, `"`)
	}
	return strings.ToUpper(user)
}

// postgresHome works out current_schema(). Unless the URL says, that is the user's
// own schema if there is one, and the selected objects are the only sign of that.
func (c *conversion) postgresHome(user string) string {
	first, _, _ := strings.Cut(c.address.url.Query().Get("search_path"), ",")
	if schema, _ := sqltext.Postgres.Identifiers(first); len(schema) == 1 && schema[0] != "$user" {
		return schema[0]
	}
	objects := slices.Concat(c.doc.entries("TABLE"), c.doc.entries("PROC"), c.doc.entries("SEQUENCE"))
	if slices.ContainsFunc(objects, func(e entry) bool { return e["USER"].value == user }) {
		return user
	}
	return "public"
}
