# From the top of the repository: docker build -f deploy/Dockerfile -t camp .
FROM python:3.11-slim AS build
RUN python -m venv /opt/camp
WORKDIR /source
COPY requirements.txt .
RUN /opt/camp/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/camp/bin/pip install --no-cache-dir --no-deps .
# With --build-arg EXTRA=ocr, the image reads screenshots and scans.
ARG EXTRA
RUN [ -z "$EXTRA" ] || /opt/camp/bin/pip install --no-cache-dir -c requirements.txt ".[$EXTRA]"

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 camp && install -d -o camp -g camp -m 700 /data
COPY --from=build /opt/camp /opt/camp
ENV PATH=/opt/camp/bin:$PATH CAMP_DATA_DIR=/data PYTHONUNBUFFERED=1
USER camp
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["camp"]
CMD ["serve", "--host", "0.0.0.0"]
