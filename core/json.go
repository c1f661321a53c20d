package core

import (
	"bytes"
	"encoding/json"
)

// encodeJSON writes a value with a line end after it, and leaves <, > and & as they are.
func encodeJSON(value any, indent string) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
