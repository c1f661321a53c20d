package tree

// FaultKind is a way in which a document does not fit the type that a program decodes it into.
type FaultKind int

// The faults.
const (
	// UnknownKey is a key that the program ignores.
	UnknownKey FaultKind = iota
	// RepeatedKey is a key whose value a later one of the same name replaces.
	RepeatedKey
	// WrongType is a value that the program cannot decode.
	WrongType
)
