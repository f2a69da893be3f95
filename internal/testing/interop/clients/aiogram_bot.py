"""An aiogram bot. README.md says what it does."""

import hashlib
import io
import os

from aiogram import Bot, Dispatcher
from aiogram.client.session.aiohttp import AiohttpSession
from aiogram.client.telegram import TelegramAPIServer
from aiogram.exceptions import TelegramRetryAfter
from aiogram.filters import Command
from aiogram.types import (
    BufferedInputFile,
    CallbackQuery,
    ErrorEvent,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    Message,
    User,
)

WAKE = os.environ["WAKE"]
dispatcher = Dispatcher()


def wakes(message: Message, me: User, text: str) -> bool:
    tag = f"@{me.username}"
    if WAKE != "entity":
        return WAKE == "always" or tag in text
    return any(
        (e.type == "mention" and e.extract_from(text) == tag) or (e.user is not None and e.user.id == me.id)
        for e in message.entities or message.caption_entities or []
    )


@dispatcher.message(Command("menu"))
async def menu(message: Message) -> None:
    button = InlineKeyboardButton(text="Yes", callback_data="yes")
    await message.answer("menu", reply_markup=InlineKeyboardMarkup(inline_keyboard=[[button]]))


@dispatcher.message(Command("upload"))
async def upload(message: Message) -> None:
    await message.answer_document(BufferedInputFile(bytes(3 << 20), "zeros.bin"))


@dispatcher.callback_query()
async def press(query: CallbackQuery) -> None:
    assert isinstance(query.message, Message)
    await query.answer()
    await query.message.edit_text(f"pressed {query.data}")


@dispatcher.message()
async def hear(message: Message, bot: Bot) -> None:
    text = message.text or message.caption or ""
    print("heard", text)
    if not wakes(message, await bot.me(), text):
        return
    answer = f"re: {text}"
    if message.document:
        file = io.BytesIO()
        await bot.download(message.document, file)
        answer = hashlib.sha256(file.getvalue()).hexdigest()
    await message.reply(answer)


@dispatcher.error()
async def report(event: ErrorEvent) -> None:
    error = event.exception
    print(f"retry after {error.retry_after}" if isinstance(error, TelegramRetryAfter) else repr(error))


@dispatcher.startup()
async def announce() -> None:
    print("polling")


def main() -> None:
    session = AiohttpSession(api=TelegramAPIServer.from_base(os.environ["API_ROOT"]))
    # One update at a time, so that the test sees the order in which they came.
    dispatcher.run_polling(Bot(os.environ["BOT_TOKEN"], session=session), handle_as_tasks=False)


if __name__ == "__main__":
    main()
