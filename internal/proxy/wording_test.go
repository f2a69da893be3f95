package proxy

import "testing"

func TestWhatAPostMeans(t *testing.T) {
	for want, texts := range map[meaning][]string{
		decline: {
			"NOTHINGTOADD", " NOTHINGTOADD\n", "NOTHINGTOADD.", `NOTHINGTOADD\.`, "**NOTHINGTOADD**", "||_NOTHINGTOADD_||", "«NOTHINGTOADD»",
			"&quot;NOTHINGTOADD&quot;", `<pre><code class="language-text">NOTHINGTOADD</code></pre>`, "```text\nNOTHINGTOADD\n```",
			"```NOTHINGTOADD\n```", "[NOTHINGTOADD]", "<NOTHINGTOADD>", "&lt;NOTHINGTOADD&gt;", "NOTHINGTOADD ▉", "NOTHINGTOADD 🤐",
			"Nothingtoadd", "NOTHING TO ADD", `NOTHING\_TO\_ADD`, "<@101> NOTHINGTOADD", "@lera, NOTHINGTOADD", "[Marvin] NOTHINGTOADD",
			"[NOTHINGTOADD] 🙂", "NO_REPLY",
		},
		preview: {"NOTH", "NOTHINGTO", "<b>NOTHINGTOAD</b>", "**NOTHINGT", "NO ▉", "NOTHING▌", "▉", "[Marvin] NOTHI"},
		unsure:  {"N", "NO", "**NO**", "NOT", "NOTHING", "NOTHING…", "...", "⏳", "<b>Working</b>", "Thinking…"},
		failure: {
			"⚠️ Agent couldn&#39;t generate a response. Please try again.", `⚠️ The model provider failed after retries\. I kept`,
			"Sorry, I encountered an error (ValueError).",
		},
		answer: {
			"", "No", "no", "NO!", "NO.", "Not", "Nothing", "NOTE", "NOT H", "NOTHING beats khinkali", "Nothing to add.", "No reply.",
			"👍", "?", "42", "Нет", "Working.", "NOTHINGTOADD, but it closes at six", "The word is NOTHINGTOADD", "NOTHINGTOADD 2",
			"⚠️ The roads are icy", "⚠️ The model X has been recalled", "Sorry, I can't book that",
		},
	} {
		for _, text := range texts {
			if got := meaningOf(text); got != want {
				t.Errorf("%q has meaning %d, want %d", text, got, want)
			}
		}
	}
}
