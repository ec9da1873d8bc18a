// Package socket makes a busy socket cheaper to use.
//
// Go treats every read and write as a system call that may block: it wakes the runtime's
// monitor thread, which may hand the processor to another thread. The sockets of package net
// never block, so on Linux [Direct] skips all that. Waiting, deadlines and closing are still net's.
package socket
