/* A job's transcript is a file of its events, one on each line. */
#pragma once

/*
 * Leaves the course of the job: its turns, tools, tokens and times. All that was said or shown
 * goes, since any of it may quote cells.
 */
void transcript_strip(const char *path);
