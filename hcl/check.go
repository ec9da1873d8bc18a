package hcl

// EngineOf returns the engine of a URL that a database block would take, or else why it
// would not. The error quotes none of the URL.
func EngineOf(address string) (string, error) {
	if len(passwordsIn(address)) > 0 {
		return "", mistakef("The URL holds a password. Take it out, and set %[1]s to it or %[1]s_FILE to a file that holds it.", DefaultPasswordEnv)
	}
	return engineOf(address)
}

// CheckServerName says why a server cannot have that name, if it cannot.
func CheckServerName(name string) error { return serverName(name) }

// HasConfig reports whether dir holds a project's files.
func HasConfig(dir string) bool {
	names, _ := configFiles(dir)
	return len(names) > 0
}
