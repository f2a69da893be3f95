package transcript

import (
	"fmt"
	"strings"
)

// telegramExtras is what a message shows that is neither text nor a file.
type telegramExtras struct {
	Location *struct{ Latitude, Longitude float64 } `json:"location_information"`
	Place    string                                 `json:"place_name"`
	Address  string                                 `json:"address"`
	Contact  *struct {
		Name  string `json:"first_name"`
		Phone string `json:"phone_number"`
	} `json:"contact_information"`
	Poll      *telegramList `json:"poll"`
	Checklist *telegramList `json:"todo_list"`
}

type telegramList struct {
	Question, Title telegramText
	Answers         []struct{ Text telegramText }
}

// describe gives the words that package botapi has for the same message.
func (c *telegramExtras) describe() string {
	switch {
	case c.Location != nil:
		return strings.TrimSpace(fmt.Sprintf("[location %g, %g] %s %s", c.Location.Latitude, c.Location.Longitude, c.Place, c.Address))
	case c.Contact != nil:
		return "[contact] " + c.Contact.Name + " " + c.Contact.Phone
	case c.Poll != nil:
		return "[poll] " + c.Poll.words()
	case c.Checklist != nil:
		return "[checklist] " + c.Checklist.words()
	}
	return ""
}

func (l *telegramList) words() string {
	plain := func(t telegramText) string { return t.message(Assistant{}).Text }
	lines := []string{plain(l.Question) + plain(l.Title)}
	for _, answer := range l.Answers {
		lines = append(lines, plain(answer.Text))
	}
	return strings.Join(lines, "\n- ")
}
