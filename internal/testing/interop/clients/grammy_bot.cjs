// A grammY bot. README.md says what it does.
const { createHash } = require("node:crypto");
const { Bot, GrammyError, InlineKeyboard, InputFile } = require("grammy");

const { BOT_TOKEN = "", API_ROOT, WAKE, SIGN = "" } = process.env;
const bot = new Bot(BOT_TOKEN, { client: { apiRoot: API_ROOT } });

/**
 * @param {import("grammy").Context} ctx
 * @param {string} text
 * @returns {boolean}
 */
function wakes(ctx, text) {
  const tag = `@${ctx.me.username}`;
  if (WAKE !== "entity") return WAKE === "always" || text.includes(tag);
  return (
    ctx.entities("mention").some((e) => e.text === tag) ||
    ctx.entities("text_mention").some((e) => e.user.id === ctx.me.id)
  );
}

bot.command("menu", (ctx) => ctx.reply("menu", { reply_markup: new InlineKeyboard().text("Yes", "yes") }));
bot.command("upload", (ctx) => ctx.replyWithDocument(new InputFile(Buffer.alloc(3 << 20), "zeros.bin")));

bot.on("callback_query:data", async (ctx) => {
  await ctx.answerCallbackQuery();
  await ctx.editMessageText(`${SIGN}pressed ${ctx.callbackQuery.data}`);
});

bot.on("message", async (ctx) => {
  const text = ctx.message.text ?? ctx.message.caption ?? "";
  console.log(`heard ${text}`);
  if (!wakes(ctx, text)) return;
  let answer = `${SIGN}re: ${text}`;
  if (ctx.message.document) {
    const file = await ctx.getFile();
    const download = await fetch(`${API_ROOT}/file/bot${BOT_TOKEN}/${file.file_path}`);
    answer = createHash("sha256").update(Buffer.from(await download.arrayBuffer())).digest("hex");
  }
  await ctx.reply(answer, { reply_parameters: { message_id: ctx.message.message_id } });
});

bot.catch(({ error }) => {
  const pause = error instanceof GrammyError && error.parameters.retry_after;
  console.log(pause ? `retry after ${pause}` : error);
});

process.once("SIGTERM", () => bot.stop());
bot.start({ onStart: () => console.log("polling") });
