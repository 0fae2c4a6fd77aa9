#include "agent/spending.h"

void spending_record(Spending *spending, const Reply *reply, const Listener *listener)
{
    spending->usage.input += reply->usage.input;
    spending->usage.cached += reply->usage.cached;
    spending->usage.output += reply->usage.output;
    spending->turns++;
    listener_tell(listener, "reply",
                  json_pack("{so so sb sI sI sI}", "text", json_text(reply->text->str), "reasoning",
                            json_text(reply->reasoning->str), "cut_off", reply->stop == STOP_LENGTH,
                            "input_tokens", (json_int_t)reply->usage.input, "cached_tokens",
                            (json_int_t)reply->usage.cached, "output_tokens",
                            (json_int_t)reply->usage.output));
}
