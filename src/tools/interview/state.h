/* An interview's state, shared by the files of this room. */
#pragma once

#include "template/choices.h"
#include "template/review/review.h"
#include "template/survey/requirements.h"
#include "tools/interview/interview.h"

typedef struct {
    const char *name;
    Records *records; /* NULL once a draft has taken them. */
    Feeds *feeds;
} InterviewSource;

struct Interview {
    ToolContext *context;
    Job *job;
    Book *template;
    Survey *survey;
    Requirements *requirements;
    Remembered *remembered;
    GArray *sources;       /* InterviewSource */
    GPtrArray *history;    /* The job's answers as they were before each new one. */
    Existing own_existing; /* The job's choices before any answer, like the next. */
    const char *own_key;
    json_t *own_source_options;
    json_t *source_options; /* Those, with the answers about reading. */
    bool is_answerable;     /* Else the first draft may use up the records. */
    bool proposals_seen;

    char *draft;           /* The last one, or NULL. */
    json_t *drafted_calls; /* What it was made from. */
    Findings *blockers;    /* Of that draft; NULL when an answer may have changed them. */
    int entry_column;      /* All answers since the draft were entries for this column; or 0. */
};

static inline Feeds *interview_source_feeds(const Interview *interview, guint source)
{
    return g_array_index(interview->sources, InterviewSource, source).feeds;
}

/* Makes the draft and its blockers current. */
bool interview_draft(Interview *interview, bool with_proposals, GError **error);
/* What the survey says should become of the rows that are there; EXISTING_OVERWRITE if unsure. */
Existing interview_usual_existing(const Interview *interview);

bool interview_requires(const Interview *interview, int column);
/* Whether any source feeds it, counting the sure proposals. */
bool interview_feeds_column(const Interview *interview, int column);

/* Building questions. Each adds its own to `open`. */

FillQuestion *question_add(GPtrArray *open, const Interview *interview, QuestionKind kind,
                           int column, const char *format, ...) G_GNUC_PRINTF(5, 6);
void question_free(FillQuestion *question);
/* The answer's texts are copied, and a column's answer gets the question's column. */
void question_offer(FillQuestion *question, const char *label, const char *detail,
                    FillAnswer answer);
void question_take_text(FillQuestion *question, FillAnswer answer);
/* The likeliest fields for the question's column, first those whose values are in `list`, if any.
 */
void question_offer_fields(FillQuestion *question, const Feeds *feeds, const Choices *list);

/* What is open in the mapping itself. */
void ask_about_mapping(const Interview *interview, GPtrArray *open);
/* Whether the options that the column's field lists are variants. False if there is no doubt. */
bool ask_about_items(const Interview *interview, int column, GPtrArray *open);
/* What keeps the last draft from being stored. */
void ask_about_blockers(const Interview *interview, GPtrArray *open);
/* Sorts those, and frees the ones that another's answer may settle. The array must not own them. */
void order_questions(const Interview *interview, const ReviewedSheet *reviewed,
                     GPtrArray *questions);
/* Why no draft could be written. */
void ask_about_failure(const Interview *interview, const GError *failure, GPtrArray *open);
