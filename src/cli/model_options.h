/* The flags that choose a model. */
#pragma once

#include "cli/command.h"
#include "model/settings.h"

/* For use inside a list of Options. */
// clang-format off
#define MODEL_OPTIONS \
    {"provider", "openai|anthropic|ollama|local", "Who serves the model (PROVIDER)"}, \
    {"model", "NAME", "The model; for the local provider, a GGUF file's path or URL"}, \
    {"base-url", "URL", "The model server's address"}, \
    {"effort", "LEVEL", "How hard a reasoning model thinks, such as low or high"}, \
    {"context-tokens", "N", "The model's context size (default: what its server says)"}
// clang-format on

/* Borrows from the parsed options, and takes a job's limits too. */