package scene

// IsFirstName reports whether a word, in lower case, is a common English or Russian first name.
func IsFirstName(word string) bool { return lexicons[2]().words[word]&firstName != 0 }
