package rendering

import (
	"fmt"
	"strings"
	"testing"
)

func words(posts ...string) string {
	return strings.Join(strings.Fields(strings.Join(posts, " ")), " ")
}

func TestContentThatLooksLikeMarkupIsKept(t *testing.T) {
	onPlatforms(t, func(t *testing.T, post poster) {
		for _, answer := range []string{
			"The box holds 3*4*5 = 60 litres.", "2**3**2 and 2 ** 3 ** 2", "(a+b)*(c+d)*(e+f)", "x²*y²*z", "2 *3* 4", "5~10 or 20~30, ~5 km",
			"Edit __init__.py, then __main__ and _config_.yml", "имя_файла_тут", "SELECT COUNT(*), t.*, u.* FROM t", `Use "*" or "*".`,
			"rm *.tar.* and *.* in **/node_modules/** or src/**/*.go", "f(*args, **kwargs)", "a || b || c, a||b||c",
			`C:\Users\_lera\.ssh\*.pub`, `C:\Program Files\_old\`, `\\nas\Фото\#1`, `^\d+\.\d*$`, `¯\_(ツ)_/¯`, `\(x^2\)`,
			"https://example.com/_a_/b*c*?x=1&copy=2", "handlers[0](x)", "List<String>, Box<A>, list<std::string>, <your name>", "a<b and c>d",
			"1. one\n3. three\n6. six", "1984. Born\n1991. School", "007. Bond", "1) a\n5) b", "42.", "#", "-",
			"12\n+ 30\n- 2\n=====\n40", ">5 kg\n>= 3\n>>> 1 + 1", "* * * * * /bin/job", "* 5 * * * run", "[1]: https://example.com",
			"_private and var_", "Use _id, and then id_ here", "_GNU_SOURCE or FOO_", "prefix _tmp\nsuffix old_", "__FILE__",
			"int *p and char* q", "char **argv, int** m", "5 *(3+2)* 4", "2 *x + 3* y", "||v|| = 5",
			"*_test.go and test_*", `find . -name "*test*" -o -name a*`, "**/node_modules and dist/**",
			`C:\\Users\\lera`, `Type \\ for one`, `\d+ then \[a\] or \*`,
			"> 5 kg: heavy\n< 5 kg: light", "> $100", "# of guests: 5", "+ fast\n- costly", "- 5°C at night\n+ 3°C by day",
			"<div> is a block", "Put it between <b> and </b>.", "Write <p>...</p> there", "List<Table>, Set<Code>",
		} {
			if got := words(post(answer)...); got != words(answer) {
				t.Errorf("%q shows as %q", answer, got)
			}
		}
	})
}

func TestMarkupIsNotShown(t *testing.T) {
	onPlatforms(t, func(t *testing.T, post poster) {
		for answer, want := range map[string]string{
			"**3*4** is *twelve*, **yes**/**no**, ***so*** ~~not~~ ||it||":              "3*4 is twelve, yes/no, so not it",
			"**/start**, **Note:** «**да**», 这是**重点**内容, **(1)**.":                      "/start, Note: «да», 这是重点内容, (1).",
			"**5**kg, **Москв**е":                                                       "5kg, Москве",
			`3\*4\*5 snake\_case \$5`:                                                   "3*4*5 snake_case $5",
			"| cmd | n |\n|--|--|\n| `cat a | wc -l` | 1 | extra |":                     "cmd | n cat a | wc -l | 1 | extra",
			"cmd | n\n-|-\n`a \\| b` | one<br>two":                                      "cmd | n a | b | one; two",
			"> | a |\n> |---|\n> | [b](https://example.com) |":                          "a b (https://example.com)",
			"one<br/>two <b>bold</b> 10<sup>2</sup> H<sub>2</sub>O":                     "one two bold 10^2 H2O",
			"<details>\n<summary>More</summary>\n**Text**\n</details>":                  "More Text",
			`<ul><li>a</li><li><a href="https://example.com">b</a></li></ul>`:           "• a • b (https://example.com)",
			"<table><tr><td>1</td><td>2</td></tr></table>":                              "1 | 2",
			"Wrap it in a <div> and add a <br> tag.":                                    "Wrap it in a <div> and add a <br> tag.",
			"_The Great Gatsby_ is _really good_, _так и есть_, __Note__: **Total:**60": "The Great Gatsby is really good, так и есть, Note: Total:60",
			"In 2024 *not all of them* came, \"*Dune*\" did, **_both_**":                "In 2024 not all of them came, \"Dune\" did, both",
			"> 1. a\n> 2. b\n\n- > 5 kg":                                                "1. a 2. b • > 5 kg",
			"2<sup>n+1</sup>, 10<sup>-3</sup>, 1<sup>st</sup>":                          "2^(n+1), 10^-3, 1st",
			"<blockquote expandable>a <tg-spoiler>b</tg-spoiler></blockquote>":          "a b",
			"| price |\n|-|\n| ~~100~~ <s>90</s> 80 |":                                  "price ~~100~~ ~~90~~ 80",
			"Run: ```bash\nls *a* _b_\n```\n**Done**":                                   "Run: ls *a* _b_ Done",
			"```Hello there\nx\n```":                                                    "Hello there x",
			"````\n```go\nx\n```\n````":                                                 "```go x ```",
			"[app](http://localhost:3000) ``a`b``":                                      "app (http://localhost:3000) a`b",
		} {
			if got := words(post(answer)...); got != want {
				t.Errorf("%q shows as %q, want %q", answer, got, want)
			}
		}
	})
}

func TestEveryPostOfALongTableIsATable(t *testing.T) {
	answer, want := "| Day | Plan |\n|---|---|\n", "Day | Plan"
	for i := range 130 {
		answer += fmt.Sprintf("| **%d** | a walk along the river, then lunch |\n", i)
		want += fmt.Sprintf(" %d | a walk along the river, then lunch", i)
	}
	onPlatforms(t, func(t *testing.T, post poster) {
		if posts := post(answer); len(posts) < 2 || words(posts...) != want {
			t.Errorf("the table shows as %q", posts)
		}
	})
}

func TestNoLinkIsLostAmongMany(t *testing.T) {
	onPlatforms(t, func(t *testing.T, post poster) {
		shown := words(post(strings.Repeat("**a** [b](https://e.io) ", 150))...)
		if n := strings.Count(shown, "b (https://e.io)"); n != 150 {
			t.Errorf("%d of 150 links are left", n)
		}
	})
}
