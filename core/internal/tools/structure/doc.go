// Package structure tests the shape of the code: what it imports, and what it exports.
package structure
