package core

import (
	"bytes"
	"encoding/json"
)

// encodeJSON writes a value on one line.
func encodeJSON(value any) ([]byte, error) { return encodeWithIndent(value, "") }

func encodeIndented(value any) ([]byte, error) { return encodeWithIndent(value, "  ") }

// encodeWithIndent leaves <, > and & as they are.
func encodeWithIndent(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
