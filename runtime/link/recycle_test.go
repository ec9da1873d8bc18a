package link

import "testing"

func TestRecycle(t *testing.T) {
	for _, tt := range []struct{ used, size, want int }{
		{10, 4 << 10, 4 << 10},
		{900 << 10, 1 << 20, 1 << 20},
		{10, 1 << 20, 0},
	} {
		if got := Recycle(make([]byte, tt.used, tt.size)); len(got) != 0 || cap(got) != tt.want {
			t.Errorf("with %d of %d bytes used, got %d of %d, want 0 of %d", tt.used, tt.size, len(got), cap(got), tt.want)
		}
	}
}
