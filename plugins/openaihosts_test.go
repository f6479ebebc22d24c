package plugins_test

import (
	"slices"
	"testing"

	"github.com/plugrack/plugrack/fetch/fetchtest"
	"github.com/plugrack/plugrack/plugins/activity"
	"github.com/plugrack/plugrack/plugins/fault"
	"github.com/plugrack/plugrack/plugins/install"
	"github.com/plugrack/plugrack/plugins/internal/openapi"
	"github.com/plugrack/plugrack/plugins/manifest"
	"github.com/plugrack/plugrack/plugins/report"
)

func TestAnOpenAIPluginInARepositoryOrAMarketplaceLoads(t *testing.T) {
	w := newWorld(t)
	s := notesSite(t, "none")
	w.market(fetchtest.Files{
		catalogFile:          catalogText(`{"name": "api", "source": "./api"}`, `{"name": "lone", "source": "./lone"}`),
		"api" + manifestPath: aiPlugin("none", s.URL+"/api.yaml"), "api/api.yaml": apiDocument(listNotes),
		"lone/ai-plugin.json": aiPlugin("none", s.URL+"/api.yaml"),
	})
	w.install("api")
	if r := w.report("api"); r.Format != manifest.FormatOpenAI || r.Manifest != openapi.WellKnownPath {
		t.Errorf("got %+v", r)
	}
	_, err := w.status(t.Context()) // reads the installed package anew
	w.must(err)
	w.says(w.at(w.Home()).callAPI("api", "list", ""), "no notes")
	w.refuses(w.tryInstall("lone"), fault.Invalid, "ai-plugin.json", "api.url", "from the host that serves it")
}

func TestThePlanWarnsOfARemotePluginThatAimsAtLoopback(t *testing.T) {
	const warning = "aims at this machine's own services (loopback): "
	w := newWorld(t)
	s := notesSite(t, "none")
	repo := w.server.Repo(t, "acme/notes")
	publish := func(server string) {
		repo.Commit(fetchtest.Files{"ai-plugin.json": aiPlugin("none", "api.yaml"), "api.yaml": apiDocument(listNotes) + "servers: [{url: '" + server + "'}]"})
	}
	publish("https://acme.test")
	w.install(repo.Name)
	publish(s.URL)
	planned, err := w.elsewhere().Install.PlanInstall(t.Context(), []string{repo.Name}, install.Options{})
	w.must(err)
	defer planned.Close()
	for _, plan := range []*install.Plan{planned, w.planUpdate()} {
		w.says(apiReview(plan.Changes[0]), "+ reaches this machine (loopback): "+s.URL, warning+s.URL)
	}
	if asked := s.asked(); len(asked) > 0 {
		t.Errorf("planning asked this machine for %v", asked)
	}
}

func TestATokenGoesOnlyToTheHostThatItWasSetFor(t *testing.T) {
	w := newWorld(t)
	s := notesSite(t, "service_http")
	other := notesSite(t, "none")
	server := func() report.Server {
		reports, err := w.status(t.Context())
		w.must(err)
		return reports[0].MCPServers[0]
	}
	withheld := func(when string) {
		if got := server(); got.State != activity.NeedsSetup || !slices.Equal(got.Missing, []string{"token"}) || len(other.asked()) > 0 {
			t.Fatalf("%s: got %+v, after requests %v", when, got, other.asked())
		}
	}
	w.install(s.URL)
	w.must(w.set("notes", "token", "for-the-first"))

	s.put("/api.yaml", apiDocument(listNotes)+"servers: [{url: '"+other.URL+"'}]")
	w.says(apiReview(w.planUpdate().Changes[0]), "+ sends your token to: "+other.URL, "its token will go to "+other.URL, "set it again")
	w.update()
	withheld("after an update")

	w.must(w.carryOut(w.Install.PlanRollback(w.t.Context(), "notes")))
	if got := server(); got.State != activity.Ready {
		t.Errorf("after a rollback: %+v", got)
	}
	w.remove("notes", false)
	w.install(s.URL)
	withheld("after a new install")

	w.must(w.set("notes", "token", "for-the-second"))
	w.says(w.callAPI("notes", "list", ""), "no notes")
}
