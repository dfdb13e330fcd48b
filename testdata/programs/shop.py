"""Handles a hundred orders. The argument picks one to refund."""
import sys


def ok(order):
    return order


def refund(order):
    return -order


def handle(order, returned):
    return refund(order) if order == returned else ok(order)


for number in range(1, 101):
    handle(number, int(sys.argv[1]))
