/* Finds a signal for the samplers that nobody else in the process uses. */
#ifndef SUREFOOT_AGENT_SIGNAL_CHOICE_H
#define SUREFOOT_AGENT_SIGNAL_CHOICE_H

/* 0 if none is free. Other profilers pass over a signal that has a handler, so install one soon. */
int choose_free_signal(void);

#endif
