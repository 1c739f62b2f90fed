package pablo_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"pablo"
)

func TestAllocateGivesZerosUntilTheArenaIsFull(t *testing.T) {
	var m pablo.Module
	b := m.Func("new", pablo.Ptr, pablo.Ptr, pablo.I64)
	object := b.Allocate(b.Param(0), b.Param(1))
	b.Store(object, b.Int(pablo.U8, 9))
	b.Return(object)
	atEachEffort(t, &m, func(t *testing.T, code *pablo.Code) {
		arena := pablo.NewArena(32)
		for range 2 {
			first := call(t, code, "new", pablo.Pointer(arena), pablo.Int(3)).Uint()
			call(t, code, "new", pablo.Pointer(arena), pablo.Int(9))
			memory := arena.At(first)
			if want := "\x09" + strings.Repeat("\x00", 7) + "\x09" + strings.Repeat("\x00",
				15); string(memory) != want || arena.At(first+24) != nil {
				t.Errorf("the arena holds %x", memory)
			}
			for _, size := range []int64{9, math.MaxInt64, -1, -8} {
				stop := stopOf(t, calling(find(t, code, "new"), pablo.Pointer(arena), pablo.Int(size))(t.Context()),
					pablo.ErrArenaFull)
				if !strings.Contains(stop.Error(), fmt.Sprint(uint64(size), " bytes")) || arena.Used() != 24 {
					t.Errorf("size %d: %v, with %d bytes used", size, stop, arena.Used())
				}
			}
			call(t, code, "new", pablo.Pointer(arena), pablo.Int(8))
			copy(memory, strings.Repeat("dirt", 6))
			arena.Reset()
		}
		_ = stopOf(t, calling(find(t, code, "new"), pablo.Pointer(new(pablo.Arena)), pablo.Int(1))(t.Context()),
			pablo.ErrArenaFull)
	})
}

// counters makes an object in each trip of a loop, and has a function add to it under its lock.
// The last one escapes if it is kept.
func counters(keep bool) *pablo.Module {
	var m pablo.Module
	b := m.Func("bump", pablo.Void, pablo.Ptr, pablo.I64)
	lock := b.Offset(b.Param(0), 8)
	b.Lock(lock)
	b.Store(b.Param(0), b.Add(b.Load(pablo.I64, b.Param(0)), b.Param(1)))
	b.Unlock(lock)
	b.Return()

	b = m.Func("sum", pablo.I64, pablo.Ptr, pablo.Ptr, pablo.I64)
	total := b.Var("total", b.Int(pablo.I64, 0))
	b.For(b.Param(2), func(i pablo.Value) {
		counter := b.Allocate(b.Param(0), b.Int(pablo.I64, 12))
		b.Call("bump", counter, i)
		b.Call("bump", counter, i)
		if keep {
			b.Store(b.Param(1), counter)
		}
		b.Set(total, b.Add(b.Get(total), b.Load(pablo.I64, counter)))
	})
	b.Return(b.Get(total))
	return &m
}

func TestAllocationThatDoesNotEscapeGoesWithItsLocks(t *testing.T) {
	for _, safepoints := range []bool{false, true} {
		for keep, used := range map[bool]int{false: 0, true: 160} {
			options := &pablo.Options{Safepoints: safepoints, Verify: true}
			arena, kept := pablo.NewArena(1000), uint64(0)
			got := call(t, load(t, counters(keep), options), "sum", pablo.Pointer(arena), pablo.Pointer(&kept),
				pablo.Int(10))
			if got.Int() != 90 || arena.Used() != used || keep && arena.At(kept)[0] != 18 {
				t.Errorf("%+v, keep %v: got %v, with %d bytes used", options, keep, got, arena.Used())
			}
			_, sum, _ := strings.Cut(pablo.OptimizedGraph(t, counters(keep), options), "sum")
			for _, op := range []string{"Allocate", "Lock", "Unlock", "Store"} {
				if strings.Contains(sum, op) != keep {
					t.Errorf("%+v, keep %v: wrong about %s in\n%s", options, keep, op, sum)
				}
			}
		}
	}
}

type account struct {
	pablo.Mutex
	balance int32
}

func depositor() *pablo.Module {
	var m pablo.Module
	b := m.Func("deposit", pablo.Void, pablo.Ptr, pablo.I64)
	b.For(b.Param(1), func(pablo.Value) {
		balance := b.Offset(b.Param(0), 4)
		b.Lock(b.Param(0))
		b.Store(balance, b.Add(b.Load(pablo.I32, balance), b.Int(pablo.I32, 1)))
		b.Unlock(b.Param(0))
	})
	b.Return()
	return &m
}

func TestNativeCodeAndGoShareAMutex(t *testing.T) {
	const goroutines, each = 8, 50_000
	atEachEffort(t, depositor(), func(t *testing.T, code *pablo.Code) {
		var a account
		var group sync.WaitGroup
		deposit := calling(find(t, code, "deposit"), pablo.Pointer(&a), pablo.Int(each))
		a.Lock() // so that some must sleep
		for range goroutines {
			group.Go(func() {
				if err := deposit(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		_ = stopSoon(t, deposit)
		for range each {
			a.balance++
			a.Unlock()
			a.Lock()
		}
		a.Unlock()
		if group.Wait(); a.balance != (goroutines+1)*each {
			t.Errorf("the balance is %d", a.balance)
		}
	})
}

func TestCallThatWaitsForALockStopsAndResumes(t *testing.T) {
	var a account
	deposit := find(t, load(t, depositor(), &pablo.Options{Safepoints: true}), "deposit")
	a.Lock()
	stop := stopSoon(t, calling(deposit, pablo.Pointer(&a), pablo.Int(5)))
	_, err := deposit.Resume(endedContext(), stop)
	stop = stopOf(t, err, context.Canceled)
	a.Unlock()
	if _, err := deposit.Resume(t.Context(), stop); err != nil || a.balance != 5 {
		t.Errorf("the balance is %d, and the error %v", a.balance, err)
	}
}
