package plain

import (
	"slices"
	"strings"
	"testing"
)

func TestASecretWithNoNameLeavesTheArguments(t *testing.T) {
	shell := func(line string) Server { return Server{Name: "db", Command: "sh", Args: []string{"-c", line}} }
	for secret, servers := range map[string][]Server{
		"Hunter2": {
			command("mysql-mcp -pHunter2"), command("x -p Hunter2"), command("x -p=Hunter2"), command("x -pHunter2=="), command("x -P Hunter2"),
			command("npx -y @acme/db -pHunter2"), command("docker run -p 80:80 -i acme/db -p Hunter2"),
			command("x -k Hunter2"), command("x -aHunter2"), command("x -u me:Hunter2"), command("x --user=me:Hunter2"),
			command("x me:Hunter2@tcp(db:3306)/shop"), command("x --dsn-of me:Hunter2@db/shop"),
			command(`x --config {"apiKey":"Hunter2","region":"eu"}`),
			{Name: "db", Command: "x", Env: texts{"SETTINGS": `{"db": {"password": "a\"Hunter2"}}`}},
			shell("exec  x --token 'a Hunter2' --home $HOME"), shell("x -pHunter2 | tee log"),
		},
		"swordfish":                {command("x -uroot -pswordfish"), command("x --user root -p swordfish")},
		"12345678":                 {command("x -p12345678")},
		"a1b2c3d4e5f6a7b8c9d0e1f2": {command("npx acme a1b2c3d4e5f6a7b8c9d0e1f2"), command("x --licence=a1b2c3d4e5f6a7b8c9d0e1f2")},
	} {
		for _, typed := range servers {
			sealed, err := typed.Seal()
			if err != nil || strings.Contains(string(sealed.Definition), secret) {
				t.Errorf("%+v is sealed as %s: %v", typed, sealed.Definition, err)
			}
			got := launchOf(t, sealed.Definition, sealed.Values)
			if want := launchOf(t, define(typed), nil); !slices.Equal(got.Args, want.Args) || !slices.Equal(got.Env, want.Env) {
				t.Errorf("it starts as %+v, not as %+v", got, want)
			}
		}
	}
}

func TestOptionsThatOnlyResembleASecretStay(t *testing.T) {
	for _, typed := range []Server{
		command("x -p 8080 -p8080 -p prod -p us-east-1 -p ./Plan -p /srv/A1 -p ${P} -p $P -p"),
		command("x -U me -p 5432 -P3306 -port 80 -profile=Dev1 -u https://h.example:8443"),
		command("x -t stdio -t streamable-http -t 30000ms -a x86_64 -s 127.0.0.1:80 -"),
		command("npx -p Acme-Tools@2 serve"), command("uvx -p python3.12 acme"), command("npx mcp-s3-v2-x86-k8s-server"),
		command("docker run -u 1000:1000 -p 127.0.0.1:80:80/tcp acme:1@sha256:ab"), command("deno run npm:acme@1.2/cli"),
		command(`x --config {"region":"eu","token":"${T}"}`),
		{Name: "db", Command: "sh", Args: []string{"-c", `x --token "$TOKEN" -p $P`}},
	} {
		if sealed, err := typed.Seal(); err != nil || sealed.Definition != define(typed) {
			t.Errorf("%+v is sealed as %+v: %v", typed, sealed, err)
		}
	}
}
