/* C11's relaxed, acquire and release accesses and fences, as views.
 *
 * Memory keeps every store. A thread's view names one store for each place, and a load may give
 * that one or any later. So loads seem to run early, stores seem to arrive late and in any order,
 * and two threads need not agree. Only acquiring what another has released moves a view further.
 *
 * The includer defines PLACES, STORES (the most to one place, with the first), THREADS and `me`, which
 * is the thread. MAY_RUN guards each access, and ENTER comes with each load. */

#define relaxed 0
#define acquire 1
#define release 2

typedef View { byte at[PLACES] }

typedef Store {
    byte value;
    byte rank;   /* in the modification order of its place */
    bool is_swapped; /* a compare-and-swap has read it, so nothing can come between the two */
    View carried /* what a thread gains by acquiring it */
}

typedef Place { Store stores[STORES]; byte newest }

typedef Thread {
    View now;
    View pending; /* what its next acquire fence gains */
    View fenced   /* what it had at its last release fence */
}

Place places[PLACES];
Thread threads[THREADS];
byte chosen; /* a store; 0 between accesses, so that equal states look equal */
hidden byte each;

#define AT(place, store) places[place].stores[store]
#define NEWEST(place) AT(place, places[place].newest)
#define SELF threads[me]

inline join(into, from) {
    for (each : 0 .. PLACES - 1) {
        if
        :: AT(each, from.at[each]).rank > AT(each, into.at[each]).rank ->
           into.at[each] = from.at[each]
        :: else
        fi
    }
}

#define IS_VISIBLE(place, store) \
    (store <= places[place].newest && AT(place, store).rank >= AT(place, SELF.now.at[place]).rank)
#define OPTION(place, store, unless_swapped) \
    :: IS_VISIBLE(place, store) && !(AT(place, store).is_swapped && (unless_swapped)) -> \
       chosen = store

/* Any store that the thread may see. One that it will write after must still be free for that. */
#define CHOOSE(place, will_write, wanted) \
    if \
    OPTION(place, 0, will_write && (wanted == ANY || AT(place, 0).value == wanted)) \
    OPTION(place, 1, will_write && (wanted == ANY || AT(place, 1).value == wanted)) \
    OPTION(place, 2, will_write && (wanted == ANY || AT(place, 2).value == wanted)) \
    OPTION(place, 3, will_write && (wanted == ANY || AT(place, 3).value == wanted)) \
    OPTION(place, 4, will_write && (wanted == ANY || AT(place, 4).value == wanted)) \
    fi
#define ANY 255
#if STORES != 5
#error CHOOSE has one option for each store
#endif

inline read_chosen(place, order) {
    SELF.now.at[place] = chosen;
    join(SELF.pending, AT(place, chosen).carried);
    if
    :: order == acquire -> join(SELF.now, AT(place, chosen).carried)
    :: else
    fi
}

inline write_after_chosen(place, order, new_value) {
    for (each : 0 .. places[place].newest) {
        AT(place, each).rank = AT(place, each).rank + (AT(place, each).rank > AT(place, chosen).rank)
    }
    places[place].newest++;
    NEWEST(place).value = new_value;
    NEWEST(place).rank = AT(place, chosen).rank + 1;
    SELF.now.at[place] = places[place].newest;
    if
    :: order == release -> join(NEWEST(place).carried, SELF.now)
    :: else -> join(NEWEST(place).carried, SELF.fenced)
    fi
}

inline load(place, order, into) {
    atomic {
        MAY_RUN -> CHOOSE(place, false, ANY);
        d_step { ENTER; read_chosen(place, order); into = AT(place, chosen).value; chosen = 0 }
    }
}

inline store(place, order, new_value) {
    atomic {
        MAY_RUN -> CHOOSE(place, true, ANY);
        d_step { write_after_chosen(place, order, new_value); chosen = 0 }
    }
}

/* Relaxed if it fails. */
inline swap(place, order, expected, new_value, has_swapped) {
    atomic {
        MAY_RUN -> CHOOSE(place, true, expected);
        d_step {
            has_swapped = AT(place, chosen).value == expected;
            if
            :: has_swapped ->
               read_chosen(place, order);
               write_after_chosen(place, order, new_value);
               join(NEWEST(place).carried, AT(place, chosen).carried); /* a release sequence */
               AT(place, chosen).is_swapped = true
            :: else -> read_chosen(place, relaxed)
            fi;
            chosen = 0
        }
    }
}

inline fence(order) {
    d_step {
        MAY_RUN;
        if
        :: order == acquire -> join(SELF.now, SELF.pending)
        :: order == release -> join(SELF.fenced, SELF.now)
        :: else
        fi;
        skip
    }
}
