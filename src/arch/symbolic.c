#include "arch/symbolic.h"

#include "safe/hints.h"

void sf_symbolic_start(sf_symbolic *state)
{
    for (unsigned reg = 0; reg < SF_REGISTERS; reg++)
        state->regs[reg] = sf_place_of(reg);
    state->store_count = 0;
}

static unsigned find_store(const sf_symbolic *state, sf_place address)
{
    unsigned i = 0;
    while (i < state->store_count && !sf_place_equal(state->stores[i].address, address))
        i++;
    return i;
}

bool sf_symbolic_find_store(const sf_symbolic *state, sf_place address, sf_place *value)
{
    unsigned i = find_store(state, address);
    if (i < state->store_count)
        *value = state->stores[i].value;
    return i < state->store_count;
}

SF_HOT SF_OWN_FRAME sf_place sf_symbolic_load(const sf_symbolic *state, sf_place address)
{
    bool not_written_yet = address.reg == SF_SP && address.loads == 0 && address.offset < 0;
    sf_place value = not_written_yet ? sf_place_unknown() : sf_place_load(address);
    sf_symbolic_find_store(state, address, &value);
    return value;
}

/* A store of an unknown value is left out. Stubs overwrite their return address with that of an
 * exception handler or of the next instruction, and the old one names the same frame. */
SF_HOT SF_OWN_FRAME void sf_symbolic_store(sf_symbolic *state, sf_place address, sf_place value)
{
    if (!sf_place_is_known(address) || !sf_place_is_known(value))
        return;
    unsigned i = find_store(state, address);
    if (i == SF_MAX_STORES)
        return;
    state->stores[i].address = address;
    state->stores[i].value = value;
    state->store_count += i == state->store_count;
}

void sf_symbolic_drop(sf_symbolic *state, sf_place address)
{
    unsigned i = find_store(state, address);
    if (i < state->store_count)
        state->stores[i] = state->stores[--state->store_count];
}
