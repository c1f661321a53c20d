package rules

// A Topic is a group of rules.
type Topic struct {
	Name  string
	Rules []*Rule
}

// Topics returns every rule.
func Topics() []Topic {
	return []Topic{}
}
