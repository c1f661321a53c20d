package core

// Choices maps a choice's name to its value. Only "set" takes several.
type Choices map[string][]string
