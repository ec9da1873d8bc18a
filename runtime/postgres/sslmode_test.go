package postgres

import "testing"

func TestRemoteDatabaseIsVerifiedByDefault(t *testing.T) {
	t.Setenv("PGSSLMODE", "")
	for address, want := range map[string]bool{
		"postgres://app@db.example.test/shop":                     true,
		"postgres://app@192.0.2.1:5432/shop?search_path=a%20b":    true,
		"postgres://app@db.example.test/shop#note":                true,
		"postgres://app@db.example.test/shop?search_path=a#note":  true,
		"postgres://app@db.example.test/shop?sslmode=":            true,
		"postgres://app@localhost:1,db.example.test:2/shop":       true,
		"postgres://app@localhost/shop?host=db.example.test":      true,
		"postgres://app@db.example.test/shop?sslmode=verify-full": true,
		"postgres://app@db.example.test/shop?sslmode=require":     false,
		"postgres://app@db.example.test/shop?sslmode=disable":     false,
		"postgres://app@localhost/shop":                           false,
		"postgres://app@[::1]/shop":                               false,
		"postgres://app@/shop?host=/run/postgresql":               false,
	} {
		config, _, err := parseAddress(address)
		if err != nil {
			t.Fatal(err)
		}
		verified := config.TLSConfig != nil && !config.TLSConfig.InsecureSkipVerify
		for _, other := range config.Fallbacks {
			verified = verified && other.TLSConfig != nil && !other.TLSConfig.InsecureSkipVerify
		}
		if verified != want {
			t.Errorf("%s is verified: %t, want %t", address, verified, want)
		}
	}
}
