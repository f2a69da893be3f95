package config

import (
	"os"
	"regexp"
	"testing"
	"time"

	"gatebot/channels"
)

func TestTheConfigsOfTheRoutingPageRun(t *testing.T) {
	page, err := os.ReadFile("../../docs/routing.md")
	if err != nil {
		t.Fatal(err)
	}
	isolate(t)
	t.Setenv("TELEGRAM_BOT_TOKEN", token)
	t.Setenv("DISCORD_BOT_TOKEN", "abc.def")
	var configs []*Config
	for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		c := mustRead(t, block[1])
		if err := c.CheckRun(); err != nil {
			t.Error(err)
		}
		configs = append(configs, c)
	}
	if len(configs) != 2 {
		t.Fatalf("the page has %d configs", len(configs))
	}

	family, kids := configs[0].Policy(telegramChat("-1001234567890", "")), configs[0].Policy(telegramChat("-1001234567890", "7"))
	equal(t, "the household's specialists", [][]string{family.Specialists, kids.Specialists}, [][]string{{"home", "main", "travel"}, {"travel"}})

	help := channels.Chat{Platform: "discord", Guild: "1", Category: "1100000000000000001", ID: "1100000000000000002"}
	staff := help
	staff.ID = "1100000000000000003"
	if p := configs[1].Policy(help); !p.Allowed || !p.OnlyOnSubject || p.Wait != 2*time.Minute || configs[1].Policy(staff).Allowed {
		t.Errorf("the support channel has %+v", p)
	}
}
