package oauth

import (
	"bytes"
	"encoding/base64"
	stdjson "encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"
)

// Claims that are accepted say, to encoding/json too, that the token is for this resource and is good now.
func FuzzClaims(f *testing.F) {
	for _, rest := range []string{
		`"aud":"api","exp":2000`, `"aud":["x","api"],"exp":1e999`, `"aud":"api","exp":"2000"`, `"aud":"api","exp":1000.5,"nbf":1060.5`, `"aud":[["api"]],"exp":2000`,
		`"aud":"api","exp":2000,"nbf":null`, `"aud":"api","exp":1,"exp":2000`, `"aud":"api","exp":2000,"s\u0075b":"b"`, `"aud":"api","exp":2e3,"n":1.10,"l":[1],"Sub":true`,
	} {
		f.Add([]byte(`{"iss":"idp","sub":"a",` + rest + `}`))
	}
	config, now := &Config{Issuer: "idp", Audience: "api"}, time.Unix(1000, 0)
	f.Fuzz(func(t *testing.T, payload []byte) {
		c, err := parseClaims(payload)
		if err != nil || c.check(config, now) != nil {
			return
		}
		var plain map[string]any
		decoder := stdjson.NewDecoder(bytes.NewReader(payload))
		if decoder.UseNumber(); decoder.Decode(&plain) != nil {
			t.Fatalf("%q is not JSON", payload)
		}
		seconds := func(name string) float64 {
			number, _ := plain[name].(stdjson.Number)
			value, _ := number.Float64()
			return value
		}
		audiences, _ := plain["aud"].([]any)
		if plain["iss"] != "idp" || plain["aud"] != "api" && !slices.Contains(audiences, "api") || seconds("exp") <= 1000 || seconds("nbf") >= 1061 {
			t.Errorf("%s was accepted", payload)
		}
		if len(payload) < MaxTokenBytes/2 && Issuer("e30."+base64.RawURLEncoding.EncodeToString(payload)+".") != "idp" {
			t.Errorf("%s would be given to another issuer's verifier", payload)
		}
		identity := c.identity()
		for name, claim := range plain {
			want := ""
			switch claim.(type) {
			case string, stdjson.Number, bool:
				want = fmt.Sprint(claim)
			}
			if got, _ := identity.Claim(name); got != want || name == "sub" && (want == "" || identity.Subject != want) {
				t.Errorf("%s has %q for %s", payload, got, name)
			}
		}
	})
}
