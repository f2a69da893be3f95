package translit

import "testing"

func TestEveryStyleComesBackToTheSameKey(t *testing.T) {
	for _, word := range []string{"сколько", "хорошо", "пожалуйста", "еще", "что", "выключается", "цена", "объясни", "это", "знаешь", "мой", "жду"} {
		for i := range Styles {
			latin := Styles[i].ToLatin(word)
			if back := ToCyrillic(latin); Key(back) != Key(word) {
				t.Errorf("%s is %s in style %d, and came back as %s", word, latin, i, back)
			}
		}
	}
}
