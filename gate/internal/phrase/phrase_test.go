package phrase

import (
	"os"
	"strings"
	"testing"
)

var (
	names   = []string{"Marvin", "Марвин", "Алиса"}
	members = []string{"Dan Smith", "Will", "Zuzu"}
)

// checkFile checks that read gives each line of a file the value of its section.
func checkFile[T comparable](t *testing.T, path string, values map[string]T, read func(string) T) {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for heading, lines := range sections(string(file)) {
		for _, line := range lines {
			if got, want := read(line), values[heading]; got != want {
				t.Errorf("%q is %v, want %v (%s)", line, got, want, heading)
			}
		}
	}
}

// check is checkFile for lines separated by " | ".
func check[T comparable](t *testing.T, read func(string) T, cases map[T]string) {
	t.Helper()
	for want, lines := range cases {
		for line := range strings.SplitSeq(lines, " | ") {
			if got := read(line); got != want {
				t.Errorf("%q is %v, want %v", line, got, want)
			}
		}
	}
}

func TestSpokenToOrSpokenOf(t *testing.T) {
	values := map[string]Address{"Unnamed": Unnamed, "SpokenOf": SpokenOf, "Unclear": Unclear, "Likely": Likely, "Addressed": Addressed}
	checkFile(t, "testdata/names.txt", values, func(line string) Address { return Addresses(line, names) })
}

func TestNamesOfOtherShapes(t *testing.T) {
	odd := []string{"Mr Jarvis", "Home", "R2-D2", "小爱", "🙂"}
	check(t, func(line string) bool { return Addresses(line, odd) >= Likely }, map[bool]string{
		true:  "mr jarvis, hello | Home, lights off | home turn off the lights | r2-d2 help | 小爱，天气 | Mr Jarvis ¿qué hora es?",
		false: "mr smith, hello | are you coming home? | home is where the cat is | 🙂",
	})
}

func TestCallingAPerson(t *testing.T) {
	check(t, func(line string) bool { return AddressesPerson(line, members) >= Likely }, map[bool]string{
		true: "Дэн глянь меню | mum?? | Dan pick up your phone | zuzu what do you think | @bob this one | look at this, Dan | Мам, вот меню на завтра",
		false: "Dan | Dan and Mum | Dan is vegetarian | will you add eggs | remind Dan | send it to @dan | bro make it shorter | " +
			"Теперь глянь меню | Anna please | add Tom, Dan",
	})
}

func TestRequestsThatAreForNoPerson(t *testing.T) {
	check(t, func(line string) Request { return Requests(line, members) }, map[Request]string{
		Order: "turn off the office lights | can you dim the lamp | roll back checkout | chase the Miller invoice | lights off in the hall | опусти шторы | откати релиз",
		Query: "is the front door locked? | how much do we owe the supplier? | дверь закрыта?",
		NoRequest: "deploy went fine | love the new lamp | Dan turn off the light | did you send that invoice? | lock the door when you leave | " +
			"has Dan paid? | who left the door open | я выключила свет | Маш закрой окно | новости плохие",
	})
}

func TestHushes(t *testing.T) {
	values := map[string]Hush{"NoHush": NoHush, "IfAddressed": IfAddressed, "IfNext": IfNext, "IfNear": IfNear, "Named": Named}
	checkFile(t, "testdata/hushes.txt", values, func(line string) Hush { return Hushes(line, names, members) })
}

func TestWhatAPostLeavesOpen(t *testing.T) {
	check(t, LeavesOpen, map[Question]string{
		NoQuestion: "Why? So. | Done. Anything else I can help with? | Is there anything else you need? 😊 | Does that help? | " +
			"Would you like to know more? | How can I help you today? | Any other questions? | Make sense? | Can I help with anything else, or is that all? | " +
			"Готово. Что-нибудь ещё? | Чем ещё могу помочь? | Могу ещё чем-то помочь? | Остались вопросы? | Нужно что-то ещё?",
		Offer:  "Shall I book it? | Want me to add it to the list? | Забронировать? | Хотите, поставлю напоминание?",
		Needed: "**Which city?** 🙂 | For how many? Anything else I should know? | Do you want the 9:00 or the 10:30? | На какое время? | ¿Qué ciudad?",
	})
}

func TestAnswersToAHeldQuestion(t *testing.T) {
	check(t, func(pair string) bool {
		question, text, _ := strings.Cut(pair, " > ")
		return Answers(question, text, true)
	}, map[bool]string{
		true: "how long do you boil an egg? > 7 minutes | how do I reset my password? > Settings, then Account, then hit reset | " +
			"is the pool open on sundays? > yes till 6 | what's the capital of Peru? > Lima | build fails on arm, any ideas? > have you tried clearing the cache? | " +
			"where are the docs for webhooks? > https://example.org/hooks | can someone find a plumber? > I'll sort it | " +
			"why is my sourdough flat? > probably underproofed | can you freeze risotto? > you can but it goes mushy | " +
			"сколько варить гречку? > минут 15 | как вывести пятно от вина? > солью посыпь и в холодную воду | аптека работает в воскресенье? > да, до восьми | " +
			"почему не собирается проект? > а какая версия go? | кто знает хорошего стоматолога? > щас скину контакт",
		false: "how long do you boil an egg? > same here | how do I reset my password? > +1 | how do I reset my password? > I need to reset my password too | " +
			"what's the capital of Peru? > no idea | what's the capital of Peru? > lol | how long do you boil an egg? > I'll be home at 6 | " +
			"why is my sourdough flat? > anyone watching the match tonight? | how do I export to csv? > morning all | " +
			"is the pool open on sundays? > the cat was sick on the rug again | сколько варить гречку? > тоже интересно | " +
			"как вывести пятно от вина? > хз | сколько варить гречку? > буду в 7 | почему не собирается проект? > у меня та же проблема | " +
			"как вывести пятно от вина? > кто заберет Машу из школы? | how do I undo a commit? > standup in 5 | " +
			"what time does it close? > got 3 out of 10 on the quiz | почему не приходит код? > и мне не приходит",
	})
}

func TestWithdrawing(t *testing.T) {
	check(t, Withdraws, map[bool]string{
		true:  "nvm | oh never mind, found it | figured it out | ok it works now | отбой | всё, разобрался | уже не надо | а, нашла",
		false: "anyone? | still haven't found it | I fixed the typo but it fails | it's for a cake | не нашел | нашел статью, но не помогло",
	})
}

func TestTheDataFilesNameOnlyWhatExists(t *testing.T) {
	for name := range sections(wordsFile) {
		if classNames[name] == 0 {
			t.Errorf("words.txt has the unknown class %s", name)
		}
	}
	patterns := sections(patternsFile)
	for _, name := range reference.FindAllString(strings.SplitN(patternsFile, "\n[", 2)[1]+hushFrame, -1) {
		if patterns[strings.Trim(name, "<>")] == nil {
			t.Errorf("patterns.txt has no section %s", name)
		}
	}
}

// FuzzAnyText checks that no text makes a rule panic.
func FuzzAnyText(f *testing.F) {
	for _, text := range []string{"", "?", "@", "marvin", ", marvin ,", "\xff marvin\xff", "and", "shut up marvin is", "can you", "a.", "-ка", "'"} {
		f.Add(text, "Marvin")
		f.Add("hey "+text+"?", text)
	}
	f.Fuzz(func(_ *testing.T, text, name string) {
		names := []string{name}
		Addresses(text, names)
		AddressesPerson(text, names)
		Hushes(text, names, names)
		OnlyNames(text, names)
		Requests(text, names)
		CallsMember(text, names)
		LeavesOpen(text)
		TakesUp(name, text)
		Answers(name, text, true)
		Sidesteps(name, text)
		Withdraws(text)
	})
}
