package wizard

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// setting is one value of a config file. The zero setting is an absent one.
type setting struct {
	key   string // as the file spells it
	value string
	line  int
}

func (s setting) given() bool { return s.line > 0 }

// entry holds the settings of one table, routine or the like, by their .pb2 key
// less its list and index: TABLE_MCP_DESC_3_PK is "MCP_DESC_PK".
type entry map[string]setting

// first returns the setting that comes first in the file.
func (e entry) first() setting { return slices.MinFunc(slices.Collect(maps.Values(e)), inFileOrder) }

func inFileOrder(a, b setting) int {
	return cmp.Or(cmp.Compare(a.line, b.line), strings.Compare(a.key, b.key))
}

// document is a config file of either format, under the keys of a .pb2.
type document struct {
	scalars map[string]setting
	lists   map[string]map[int]entry
	unknown []setting
	// unended is the setting on a .pb2's last line, if that has no line end. MCPDBWizard always writes one.
	unended setting
}

func newDocument() *document {
	return &document{scalars: map[string]setting{}, lists: map[string]map[int]entry{}}
}

func anyOf(patterns string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(strings.Fields(patterns), "|") + `)$`)
}

var (
	scalarKey = anyOf(`HOSTNAME PORT USER PASS ORACLE_SID DAO_CONNECTION_NAME DB_PRODUCT
		(USER|OTHER)_OBJECTS OTHER_USER_NAME MCP_(SERVER|HTTP_TOKEN|HTTPS|OAUTH|INSTRUCTIONS) PROMETHEUS_SERVER METRICS_PORT
		RUN_ON_START DAO_POOL(_(MAX_SIZE|MIN_IDLE|MAX_WAIT_MS|IDLE_TIMEOUT_MS|ON_RETURN))? COMMIT_CONNECTIONS
		WEB_SERVICES EXTRA_SQL DAO_FACTORY_NAME SQL_FILE_DIRECTORY`)
	// ignoredKey matches what shaped only MCPDBWizard's window or its Java code.
	ignoredKey = anyOf(`(PRODUCT|CODE|METHODS?|JAVA|WS|BFILE|DAO_LOG|EC30|POST_SCRIPT|XWS)_\w+ \w+_MESSAGES DEFAULT_TEMP\w+
		UINAME AUTHOR VERSION COMMENT ORACLE_VERSION [XY]_SIZE VALIDATE PACKAGE_NAME TARGET_JVM EXTRA_CLASS_CODE
		WEB_SERVICES_ABSTRACT_BFILE DAO_(FINALIZE|EJB|CONNECTION_TYPE) CLOSE_CONNECTIONS XMS_IMPL`)

	indexedKey = regexp.MustCompile(`(?s)^(TABLE|PROC|SEQUENCE|SQL|MCP_CONTEXT)_([A-Z_]+?)_(\d{1,9})(_.+)?$`)
	entryKeys  = map[string]*regexp.Regexp{
		"TABLE":       anyOf(`USER NAME MCP_CRUD MCP_DESC_(PK|INS|UPD|DEL|(UK|IX|FK)_.+|DOC_(GET_ALL|GET_BY_ID|INS|UPD|DEL))`),
		"PROC":        anyOf(`USER PACKAGE NAME OVERLOAD MCP_DESC`),
		"SEQUENCE":    anyOf(`USER NAME MCP_DESC`),
		"SQL":         anyOf(`FILENAME TEXT MCP_DESC CREATE_CLASS TURN_CURSORS_INTO_RECORDS PARAM_(NAME|DATATYPE|LINENUMBER)_\d+`),
		"MCP_CONTEXT": anyOf(`PARAM`),
	}

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// set files a setting under its .pb2 key. Of two with one key, the last wins.
func (d *document) set(key string, s setting) {
	s.value = strings.TrimSpace(lineEnds.Replace(s.value))
	switch match := indexedKey.FindStringSubmatch(key); {
	case match != nil && entryKeys[match[1]].MatchString(match[2]+match[4]):
		list := match[1]
		index, _ := strconv.Atoi(match[3]) // at most nine digits
		if d.lists[list] == nil {
			d.lists[list] = map[int]entry{}
		}
		if d.lists[list][index] == nil {
			d.lists[list][index] = entry{}
		}
		d.lists[list][index][match[2]+match[4]] = s
	case scalarKey.MatchString(key):
		d.scalars[key] = s
	case !ignoredKey.MatchString(key):
		d.unknown = append(d.unknown, s)
	}
}

// entries returns a list in the order of its indexes.
func (d *document) entries(list string) (entries []entry) {
	for _, index := range slices.Sorted(maps.Keys(d.lists[list])) {
		entries = append(entries, d.lists[list][index])
	}
	return entries
}

// mistake is what is wrong with a line of a config, or with the whole if line is 0.
// Its text quotes no value that could be a password.
type mistake struct {
	line int
	text string
}

func mistakef(line int, format string, args ...any) *mistake {
	return &mistake{line, fmt.Sprintf(format, args...)}
}

func (m *mistake) in(file string) error {
	if m.line == 0 {
		return fmt.Errorf("%s: %s", file, m.text)
	}
	return fmt.Errorf("%s line %d: %s", file, m.line, m.text)
}
