// Make, edit and ask: the list of earlier chats, one chat's turns, and the next request.

import { ApiError, get, post, remove } from "../api.js";
import { announce, confirmWith, showProblem } from "../controls.js";
import { h, setChildren } from "../dom.js";
import { t } from "../text.js";
import { composer } from "./composer.js";
import { liveProgress } from "./progress.js";
import { outcomeSummary, outcomeView, requestView } from "./turn.js";

/** @typedef {import("./types.js").Chat} Chat */

/** @returns {Chat} */
function emptyChat() {
  return { draft: { kind: "make", text: "", files: [] }, turns: [], is_running: false };
}

class ChatView {
  /**
   * @param {string | undefined} id A new chat gets one when there is something to keep.
   * @param {AbortSignal} signal
   */
  constructor(id, signal) {
    this.id = id;
    this.signal = signal;
    this.chat = emptyChat();
    /** @type {import("../settings.js").Settings | undefined} */
    this.settings = undefined;
    /** @type {Promise<void> | undefined} */
    this.creating = undefined;
    this.showing = new AbortController();
    this.list = h("nav", { class: "chat-list", "aria-label": t("chat.earlier") });
    this.thread = h("div", { class: "chat-thread" });
    signal.addEventListener("abort", () => this.showing.abort());
  }

  /** The chat's address at the server. */
  async path() {
    if (!this.id) {
      this.creating = this.creating ?? this.create();
      await this.creating;
    }
    return `/api/chats/${this.id}`;
  }

  async create() {
    this.id = (await post("/api/chats")).id;
    if (!this.signal.aborted) {
      history.replaceState(null, "", `#chat/${this.id}`);
    }
  }

  /** @returns {Promise<Chat>} */
  async fetchChat() {
    try {
      return this.id ? await get(await this.path(), {}, this.signal) : emptyChat();
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 404)) {
        throw error;
      }
      showProblem(error.message);
      history.replaceState(null, "", "#chat");
      this.id = this.creating = undefined;
      return emptyChat();
    }
  }

  /** Takes in what another tab has changed, and leaves all as it is if that is nothing. */
  async refresh() {
    const settings = await get("/api/settings", {}, this.signal);
    const chat = await this.fetchChat();
    if (JSON.stringify([chat, settings]) !== JSON.stringify([this.chat, this.settings])) {
      this.settings = settings;
      this.render(chat);
    }
    await this.renderList();
  }

  async renderList() {
    /** @type {{chats: {id: string, title: string, is_draft: boolean, is_running: boolean}[]}} */
    const { chats } = await get("/api/chats", {}, this.signal);
    const items = chats.map(({ id, title, is_draft: isDraft, is_running: isRunning }) =>
      h(
        "li",
        {},
        h(
          "a",
          { href: `#chat/${id}`, title, "aria-current": id === this.id },
          h("span", {}, title),
          isDraft && h("span", { class: "badge" }, t("chat.draft")),
          isRunning && h("span", { class: "badge good" }, t("chat.running")),
        ),
      ),
    );
    setChildren(
      this.list,
      h("a", { class: "button", href: "#chat" }, t("chat.new")),
      items.length > 0 && [
        h("p", { class: "caption" }, t("chat.earlier")),
        h("ul", {}, items),
        h("p", { class: "hint" }, t("chat.keptFor")),
      ],
    );
  }

  async deleteChat() {
    const hint = h("p", {}, t("chat.deleteHint"));
    if (await confirmWith(t("chat.deleteTitle"), [hint], t("chat.delete"))) {
      this.showing.abort();
      await remove(await this.path());
      location.hash = "chat";
    }
  }

  /**
   * Shows the chat after the user has changed it, and moves the focus to what is new.
   * @param {Chat} chat
   */
  async update(chat) {
    this.render(chat);
    const news = this.thread.querySelector(chat.is_running ? ".turn:last-of-type" : "textarea");
    /** @type {HTMLElement | null} */ (news)?.focus();
    await this.renderList();
  }

  async showEnd() {
    const chat = await this.fetchChat();
    const hadFocus = this.thread.contains(document.activeElement);
    this.render(chat);
    const last = [...this.thread.querySelectorAll("article")].pop();
    last?.scrollIntoView({ block: "start" });
    if (hadFocus) {
      last?.focus({ preventScroll: true });
    }
    announce(outcomeSummary(chat.turns[chat.turns.length - 1]?.outcome));
    await this.renderList();
  }

  /**
   * @param {import("./types.js").Turn} turn
   * @param {number} place
   */
  turnView(turn, place) {
    const isLast = place === this.chat.turns.length - 1;
    const path = `/api/chats/${this.id}`;
    const takeBack = async () => this.update(await post(`${path}/take-back`));
    const body =
      isLast && this.chat.is_running
        ? liveProgress(String(this.id), this.showing.signal, () => this.showEnd())
        : outcomeView(turn, `${path}/turns/${place}`, isLast ? takeBack : undefined);
    const attributes = { class: "turn stack", tabindex: -1, "aria-label": turn.request };
    return h("article", attributes, requestView(turn, place === 0), body);
  }

  /** @param {Chat} chat */
  render(chat) {
    this.chat = chat;
    this.showing.abort();
    this.showing = new AbortController();
    const isNew = chat.turns.length === 0;
    const next = () =>
      composer({
        chat,
        settings: this.settings,
        path: () => this.path(),
        signal: this.showing.signal,
        onSaved: () => this.renderList(),
        onStarted: (started) => this.update(started),
      });
    const deleteButton = h(
      "button",
      { class: "quiet small delete-chat", onclick: () => this.deleteChat() },
      t("chat.delete"),
    );
    setChildren(
      this.thread,
      h(
        "header",
        { class: isNew ? null : "unseen" },
        h("h1", {}, t("chat.title")),
        isNew && h("p", { class: "soft" }, t("chat.lead")),
      ),
      chat.turns.map((turn, place) => this.turnView(turn, place)),
      !chat.is_running && next(),
      Boolean(this.id) && deleteButton,
    );
  }
}

/**
 * @param {HTMLElement} slot
 * @param {string[]} path
 * @param {AbortSignal} signal
 */
export async function show(slot, [id], signal) {
  const view = new ChatView(id && encodeURIComponent(id), signal);
  slot.append(view.list, view.thread);
  slot.addEventListener("refresh", () => view.refresh());
  await view.refresh();
}
