package link

// Recycle empties a pooled buffer for its next use, and lets go of one that is far
// larger than its last use needed. Small calls would otherwise keep the memory of
// a large one for as long as they kept coming.
func Recycle(buffer []byte) []byte {
	if cap(buffer) > bufferSize && len(buffer) < cap(buffer)/16 {
		return nil
	}
	return buffer[:0]
}
