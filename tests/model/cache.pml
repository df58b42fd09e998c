/* One line of src/safe/cache.h, with two writers and a reader. Each runs on a thread of its own or
 * as a signal handler on another's, at any point. A hit must give one whole entry of the wanted key,
 * and everybody must finish. test_cache_model.py holds the accesses below to those of the C code.
 *
 * Entry n has n as its stamp and its payload. The line starts with entry 0, of the wanted key. */

#define VERSION 0
#define STAMP 1
#define KEY 2
#define PAYLOAD 3
#define PLACES 4
#define STORES 5
#define THREADS 3
#define WANTED 0
#define OTHER 1
#define NOBODY 0

byte key_of[3];
byte running[THREADS]; /* the innermost call, which alone can go on */

/* A call begins with its first access, and interrupts whichever is under way on its thread. */
#define MAY_RUN (running[me] == _pid || !has_begun)
#define ENTER interrupted = (has_begun -> interrupted : running[me]); \
              running[me] = _pid; has_begun = true
#define LEAVE d_step { MAY_RUN -> running[me] = interrupted; interrupted = NOBODY }
#include "memory.pml"

inline sf_cache_put() {
    load(VERSION, relaxed, version);
    if
    :: version % 2 == 0 -> swap(VERSION, acquire, version, version + 1, is_mine)
    :: else
    fi;
    if
    :: is_mine ->
       fence(release);
       store(KEY, relaxed, key_of[entry]);
       store(STAMP, relaxed, entry);
       store(PAYLOAD, relaxed, entry);
       store(VERSION, release, version + 2)
    :: else
    fi
}

inline sf_cache_get() {
    load(VERSION, acquire, version);
    load(KEY, relaxed, key);
    load(STAMP, relaxed, stamp);
    load(PAYLOAD, relaxed, payload);
    fence(acquire);
    load(VERSION, relaxed, again)
}

proctype writer(byte me; byte entry) {
    byte interrupted, version;
    bool has_begun, is_mine;
    sf_cache_put();
    LEAVE
}

proctype reader(byte me) {
    byte interrupted, version, key, stamp, payload, again;
    bool has_begun;
    sf_cache_get();
    atomic {
        LEAVE;
        if
        :: again == (version & ~1) - (key != WANTED) ->
           assert(stamp == payload && key_of[payload] == WANTED)
        :: else
        fi;
        version = 0; key = 0; stamp = 0; payload = 0; again = 0
    }
}

/* All the ways to share threads. The reader has thread 0. */
init {
    byte first, second;
    atomic {
        if
        :: first = 1; second = 2
        :: first = 1; second = 1
        :: first = 0; second = 1
        :: first = 1; second = 0
        :: first = 0; second = 0
        fi;
        if
        :: key_of[2] = WANTED
        :: key_of[2] = OTHER
        fi;
        run reader(0);
        run writer(first, 1);
        run writer(second, 2)
    }
}
