// Every text of the page. To translate it, change LANGUAGE and the right-hand sides.
// "{name}" stands for a value. A text with the forms `one` and `other` is chosen by {count}.

export const LANGUAGE = "en";

export const TEXTS = {
  // The shell and the shared controls.
  "shell.skip": "Skip to the content",
  "shell.views": "Jobs",
  "shell.fill": "Fill a template",
  "shell.dismiss": "Dismiss",
  "shell.stopped": "xlmason is not running any more. Start it again: your work is kept.",
  "control.cancel": "Cancel",
  "control.tooLarge": "{name} is larger than 2 GiB, the most that xlmason reads. Split it.",

  // Make, edit and ask.

  // Settings.

  // Fill.
  "fill.title": "Fill a template",
};
