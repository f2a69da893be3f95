"""A python-telegram-bot bot. README.md says what it does."""

import hashlib
import os

from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, Message, Update
from telegram.error import RetryAfter
from telegram.ext import Application, CallbackQueryHandler, CommandHandler, ContextTypes, MessageHandler, filters

WAKE = os.environ["WAKE"]
SIGN = os.environ.get("SIGN", "")


def wakes(message: Message, me: Bot, text: str) -> bool:
    if WAKE != "entity":
        return WAKE == "always" or me.name in text
    entities = message.parse_entities() | message.parse_caption_entities()
    return any(
        (e.type == e.MENTION and words == me.name) or (e.user is not None and e.user.id == me.id)
        for e, words in entities.items()
    )


async def menu(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    assert update.message
    keyboard = InlineKeyboardMarkup.from_button(InlineKeyboardButton("Yes", callback_data="yes"))
    await update.message.reply_text("menu", reply_markup=keyboard)


async def upload(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    assert update.message
    await update.message.reply_document(bytes(3 << 20), filename="zeros.bin")


async def press(update: Update, _: ContextTypes.DEFAULT_TYPE) -> None:
    assert update.callback_query
    await update.callback_query.answer()
    await update.callback_query.edit_message_text(f"{SIGN}pressed {update.callback_query.data}")


async def hear(update: Update, context: ContextTypes.DEFAULT_TYPE) -> None:
    assert update.message
    message = update.message
    text = message.text or message.caption or ""
    print("heard", text)
    if not wakes(message, context.bot, text):
        return
    answer = f"{SIGN}re: {text}"
    if message.document:
        file = await message.document.get_file()
        answer = hashlib.sha256(await file.download_as_bytearray()).hexdigest()
    await message.reply_text(answer, do_quote=True)


async def report(_: object, context: ContextTypes.DEFAULT_TYPE) -> None:
    error = context.error
    print(f"retry after {error.retry_after}" if isinstance(error, RetryAfter) else repr(error))


async def announce(_: object) -> None:
    print("polling")


def main() -> None:
    root = os.environ["API_ROOT"]
    app = (
        Application.builder()
        .token(os.environ["BOT_TOKEN"])
        .base_url(f"{root}/bot")
        .base_file_url(f"{root}/file/bot")
        .post_init(announce)
        .build()
    )
    app.add_handler(CommandHandler("menu", menu))
    app.add_handler(CommandHandler("upload", upload))
    app.add_handler(CallbackQueryHandler(press))
    app.add_handler(MessageHandler(filters.UpdateType.MESSAGE, hear))
    app.add_error_handler(report)
    app.run_polling()


if __name__ == "__main__":
    main()
