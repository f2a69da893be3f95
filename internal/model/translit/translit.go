// Package translit spells Russian in Latin letters and back, as people do in
// chats. It takes lower-case text with е for ё. Trained models depend on its
// results, so a change to them is a new feature version.
package translit

import (
	"strings"
	"unicode/utf8"
)

// A Style is one habit of spelling: the Latin letters for each of а to я.
type Style [32]string

func style(spellings string) Style { return Style(strings.Split(spellings, ",")) }

// Styles lists the common habits, the most common first.
var Styles = []Style{
	style("a,b,v,g,d,e,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,h,ts,ch,sh,sch,,y,,e,yu,ya"),
	style("a,b,v,g,d,e,zh,z,i,i,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,iu,ia"),
	style("a,b,v,g,d,e,zh,z,i,j,k,l,m,n,o,p,r,s,t,u,f,h,c,ch,sh,sch,,y,',e,ju,ja"),
	style("a,b,v,g,d,e,j,z,i,i,k,l,m,n,o,p,r,s,t,u,f,x,c,ch,sh,sh,,i,,e,yu,ya"),
	style("a,b,v,g,d,e,j,z,i,y,k,l,m,n,o,p,r,s,t,u,f,h,c,4,w,w,,i,',e,yu,ya"),
}

// ToLatin respells the Russian letters of text.
func (s *Style) ToLatin(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r >= 'а' && r <= 'я' {
			b.WriteString(s[r-'а'])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

var toCyrillic = strings.NewReplacer(
	"shch", "щ", "sch", "щ", "tsya", "тся", "tsja", "тся", "tsia", "тся",
	"pojal", "пожал", "sh", "ш", "ch", "ч", "zh", "ж", "kh", "х", "ts", "ц",
	"ya", "я", "ja", "я", "yu", "ю", "ju", "ю", "yo", "е", "jo", "е",
	"a", "а", "b", "б", "c", "ц", "d", "д", "e", "е", "f", "ф", "g", "г", "h", "х", "i", "и", "j", "ж", "k", "к", "l", "л", "m", "м",
	"n", "н", "o", "о", "p", "п", "q", "я", "r", "р", "s", "с", "t", "т", "u", "у", "v", "в", "w", "ш", "x", "х", "y", "ы", "z", "з",
	"4", "ч", "6", "ш", "'", "ь",
)

// ToCyrillic returns a likely Russian spelling of a word. Soft signs and the
// like are lost in Latin letters, and only a word list can restore them: see Key.
func ToCyrillic(word string) string {
	hasJ := strings.Contains(word, "j")
	letters := []rune(toCyrillic.Replace(word))
	for i := 1; i < len(letters); i++ {
		// After a vowel, y is й, and so is a j that no vowel follows.
		isShortI := letters[i] == 'ы' || letters[i] == 'ж' && hasJ && (i+1 == len(letters) || !isVowel(letters[i+1]))
		if isShortI && isVowel(letters[i-1]) {
			letters[i] = 'й'
		}
	}
	return string(letters)
}

func isVowel(r rune) bool { return strings.ContainsRune("аеиоуыэюя", r) }

// Key is the same for Russian words that may be spelt alike in Latin letters.
func Key(word string) string {
	key := make([]byte, 0, 32)
	for _, r := range word {
		if r >= 'а' && r <= 'я' {
			key = append(key, keyStyle[r-'а']...)
		} else {
			key = utf8.AppendRune(key, r)
		}
	}
	return string(key)
}

var keyStyle = style("a,b,v,g,d,e,j,z,i,i,k,l,m,n,o,p,r,s,t,u,f,h,ts,4,w,w,,i,,e,iu,ia")
